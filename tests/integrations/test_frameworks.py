"""Runs each framework's cases, and mypy, where only it and the client package are installed."""

import subprocess
import sys

import pytest

from firstword_bench import routes
from firstword_bench.frameworks import ROOT, framework_python, search_path
from firstword_harness.corpus import Script
from tests.servers import clean_environment

MODULES = {
    "pipecat": [
        "firstword_client.pipecat.service",
        "firstword_client.pipecat.words",
        "firstword_bench.pipecat_pipeline",
    ],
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


async def test_the_benchmark_times_every_route():
    scripts, names = [Script.paced("Sure, it is.")], [*routes.ROUTES, routes.PIPER]
    async with routes.open_routes(names, "en_US-ljspeech-medium") as opened:
        timings = await routes.in_turn(opened, scripts)
        together = await routes.at_once({name: opened[name] for name in names[:2]}, scripts)
    assert (list(timings), list(together)) == (names, names[:2])
    for [timing] in (*timings.values(), *together.values()):
        assert 19 < timing.first_audio_ms < 60_000
