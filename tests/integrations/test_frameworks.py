"""Runs each framework's cases, and mypy, where only it and the client package are installed."""

import subprocess
import sys

import pytest

from firstword_bench.pipecat_and_livekit import first_audio_ms
from firstword_bench.pipecat_environments import ROOT, framework_python, search_path
from tests.servers import clean_environment

MODULES = {
    "pipecat": ["firstword_client.pipecat", "firstword_bench.pipecat_pipeline"],
    "livekit": ["firstword_client.livekit"],
}


def run(*command, **variables):
    # The frameworks send nothing to a cloud service for which they have no address or key.
    environment = {k: v for k, v in clean_environment(**variables).items() if "LIVEKIT" not in k}
    environment["ORT_DISABLE_TELEMETRY"] = "1"
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("name", "newest"), [("pipecat", True), ("pipecat", False), ("livekit", False)]
)
def test_cases(name, newest, server):
    python = framework_python(name)
    run(python, "-m", "pip", "check")
    cases = f"tests/integrations/{name}_cases.py"
    options = ["--noconftest", "-p", "no:cacheprovider", "--timeout=60", "--tb=short"]
    variables = {"SERVER_ADDRESS": server.address, "PYTHONPATH": search_path(name, newest=newest)}
    run(python, "-m", "pytest", *options, cases, **variables)


@pytest.mark.parametrize("name", MODULES)
def test_types(name):
    python = framework_python(name)
    options = ["--config-file=", "--strict", "--follow-imports=silent"]
    options += ["--python-executable", python, "--cache-dir", python.parents[1] / "mypy"]
    modules = (f"--module={module}" for module in MODULES[name])
    run(sys.executable, "-m", "mypy", *options, *modules, MYPYPATH="server:bench")


@pytest.mark.parametrize("name", MODULES)
async def test_the_benchmark_times_every_contender(name):
    times = await first_audio_ms(name, "en_US-ljspeech-medium", "paced", ["Sure, it is."])
    assert len(times) == 3
    assert all(first > 0 for [first] in times.values())
