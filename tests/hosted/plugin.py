"""The docs' adapter as a third party's package, with a twin that misbehaves when told to."""

import json
import sys
import time
from pathlib import Path

from tests.doc_examples import doc_example

PAGE = "docs/contributing/adding-an-engine.md"
ENTRY_POINTS = "unruly = plain_piper:Unruly\n"


def install_plugin(folder):
    """Makes `folder` fit for PYTHONPATH."""
    example = doc_example(PAGE, containing="class PlainPiper")
    unruly = Path(__file__).with_name("unruly.py").read_text()
    (folder / "plain_piper.py").write_text(f"{example}\n\n{unruly}")
    (line,) = doc_example(PAGE, "entry-points", "toml").splitlines()[1:]
    info = folder / "plain_piper-1.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: plain-piper\nVersion: 1\n")
    entries = line.replace('"', "")
    (info / "entry_points.txt").write_text(f"[firstword.engines]\n{entries}\n{ENTRY_POINTS}")


def write_voice(path, **keys):
    def value(item):
        if isinstance(item, dict):
            return "{" + ", ".join(f"{k} = {value(v)}" for k, v in item.items()) + "}"
        return json.dumps(item, default=str, ensure_ascii=False)

    lines = (f"{key} = {value(item)}\n" for key, item in {"python": sys.executable, **keys}.items())
    path.write_text("".join(lines), encoding="utf-8")
    return path


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen"
        time.sleep(0.01)
    return result
