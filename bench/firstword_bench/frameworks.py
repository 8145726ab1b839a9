"""A virtual environment for each framework, since each has pins of its own."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
CLIENT = ROOT / "clients" / "python"
BESIDE_THE_CLIENT = {"pipecat": ["pipecat-ai[piper]", "opentelemetry-sdk"], "livekit": []}
TEST_TOOLS = ["pytest", "pytest-asyncio", "pytest-timeout", "types-grpcio", "types-protobuf"]
# Pipecat imports this at once, but uses it only between unequal rates, which these runs never have.
ABSENT_RESAMPLER = "Resampler = StreamResampler = None\n"


def framework_python(name: str) -> Path:
    """The Python of `.venv-NAME`, which has the client-only package and the framework."""
    folder = ROOT / f".venv-{name}"
    python, stamp = folder / "bin" / "python", folder / "installed.txt"
    packages = ["--editable", f"{CLIENT}[{name}]", *BESIDE_THE_CLIENT[name], *TEST_TOOLS]
    wanted = repr(packages) + (CLIENT / "pyproject.toml").read_text()
    if not stamp.exists() or stamp.read_text() != wanted:
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *packages], check=True)
        stamp.write_text(wanted)
    return python


def newest_release(name: str, *, capped: bool = True) -> Path:
    """A folder with the framework's newest release alone, by default within the client's cap.

    pip quietly settles for an older one when an index lacks a dependency of the newest.
    """
    python = framework_python(name)
    project = tomllib.loads((CLIENT / "pyproject.toml").read_text())["project"]
    [requirement] = project["optional-dependencies"][name]
    folder = python.parents[1] / ("newest-capped" if capped else "newest")
    if not folder.exists():
        install = ["install", "-q", "--no-deps", "--no-compile", "--target", str(folder)]
        wanted = requirement if capped else requirement.partition(",<")[0]
        subprocess.run([python, "-m", "pip", *install, wanted], check=True)
    return folder


def search_path(name: str, *, newest: bool = True) -> str:
    """The PYTHONPATH for `framework_python`. Pipecat's newest release can run over an older one."""
    # The harness is borrowed from the checkout: it needs only numpy, which both frameworks bring.
    folders = [ROOT / "server", ROOT / "bench"]
    if newest and name == "pipecat":
        folders.append(release := newest_release(name))
        if not any(release.parent.glob("lib/*/site-packages/pipecat_resampler*")):
            (release / "pipecat_resampler.py").write_text(ABSENT_RESAMPLER)
    return os.pathsep.join(map(str, folders))
