"""Outside programs, which `.ci/tools` installs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.doc_examples import ROOT
from tests.servers import clean_environment

DEPLOY = ROOT / "deploy"


def need(program):
    """Its path. Without it the test is skipped."""
    folders = [str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"]
    path = shutil.which(program, path=os.pathsep.join(folders))
    if not path:
        pytest.skip(f"{program} is not installed: see .ci/tools")
    return path


def attempt(program, *arguments, **variables):
    return subprocess.run(
        [need(program), *arguments],
        cwd=ROOT,
        env=clean_environment(**variables),
        capture_output=True,
        text=True,
    )


def run(program, *arguments, **variables):
    done = attempt(program, *arguments, **variables)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
