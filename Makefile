PYTHON ?= python3
BIN := .venv/bin

.PHONY: arm bench demo home-assistant lint stubs test test-engines test-quick

demo: .venv/installed
	$(BIN)/python clients/examples/demo.py

test: .venv/dev-installed
	$(BIN)/pytest $(PYTEST_FLAGS)

# The core and the text stages, which need no voice and no outside program.
test-quick: .venv/dev-installed
	$(BIN)/pytest --quiet tests/core tests/text --ignore tests/core/test_grpc.py

# Speaks through the real Home Assistant, which needs Python 3.14 and ffmpeg.
HA_PYTHON ?= python3.14
home-assistant: .venv/installed
	$(HA_PYTHON) -m venv .venv-home-assistant
	.venv-home-assistant/bin/pip install --quiet homeassistant
	.venv-home-assistant/bin/python scripts/check_home_assistant.py $(BIN)/firstword

# Speaks on emulated 64-bit Arm, and compares the audio with this machine's. Needs qemu-user-static.
arm: .venv/dev-installed
	$(BIN)/python scripts/check_arm.py

# Installs one large engine from its makers' package and drives it: `make test-engines ENGINE=voxcpm`.
test-engines: .venv/dev-installed
	ENGINE=$(ENGINE) $(BIN)/pytest tests_engines

lint: .venv/dev-installed .venv-protoc/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/buf lint protos
	.venv-protoc/bin/python scripts/generate_stubs.py --check

bench: .venv/dev-installed
	$(BIN)/python -m firstword_bench.hibari
	$(BIN)/python -m firstword_bench.compare
	$(BIN)/python -m firstword_bench.kokoro
	$(BIN)/python -m firstword_bench.kokoro quality
	$(BIN)/python -m firstword_bench.hosted

stubs: .venv-protoc/installed
	.venv-protoc/bin/python scripts/generate_stubs.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "pip>=25.1"
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev-installed: .venv/installed
	$(BIN)/pip install --quiet --editable ".[zh,ja,bench,assistant]" --group dev
	touch $@

.venv-protoc/installed: pyproject.toml
	$(PYTHON) -m venv .venv-protoc
	.venv-protoc/bin/pip install --quiet "pip>=25.1"
	.venv-protoc/bin/pip install --quiet --group protoc
	touch $@
