"""Faults in the cache of prepared voices."""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from firstword.engines import prepared, superseded
from firstword.engines.prepared import prepare
from firstword.engines.superseded import MANIFEST, UNWANTED_SECONDS
from firstword.errors import FirstwordError
from tests.operations.support import eventually

BUILDERS = "tests.operations.builders"


@pytest.fixture(autouse=True)
def importable_builders(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]), prepend=os.pathsep)


def plain(folder, seconds=0, key=1, label="", **more):
    more |= {"tally": folder / "tally", "seconds": seconds}
    return prepare(folder, "voice", key, f"{BUILDERS}:plain", label, **more)


def restart():
    """Lets go of every entry, as a process does when it ends."""
    while superseded._held:
        superseded._held.popitem()[1].close()


def builds(folder):
    return (folder / "tally").read_text().split()


def leftovers(folder):
    return [path.name for path in (folder / "prepared").iterdir() if path.is_dir()]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("graph", "weighs!"),
        ("graph", None),
        (MANIFEST, '{"files": {"gr'),
        (MANIFEST, '{"files": []}'),
    ],
)
def test_a_damaged_entry_is_rebuilt(tmp_path, name, content):
    entry = plain(tmp_path)
    assert (plain(tmp_path), len(builds(tmp_path))) == (entry, 1)
    if content is None:
        (entry.folder / name).unlink()
    else:
        (entry.folder / name).write_text(content)
    assert (plain(tmp_path), len(builds(tmp_path))) == (entry, 2)
    assert (entry.folder / "graph").read_text() == "weights"


def test_two_servers_prepare_one_voice_once(tmp_path):
    with ThreadPoolExecutor() as servers:
        first, second = servers.map(plain, [tmp_path] * 2, [0.2] * 2)
    assert (first, len(builds(tmp_path))) == (second, 1)


@pytest.mark.parametrize(
    ("builder", "message"),
    [
        ("on_a_full_disk", "No space left.*--cache-dir"),
        ("out_of_memory", "memory"),
        ("short_of_memory", "too little memory"),
    ],
)
def test_a_failed_build_is_explained_and_leaves_nothing(tmp_path, builder, message):
    with pytest.raises(FirstwordError, match=message):
        prepare(tmp_path, "voice", 1, f"{BUILDERS}:{builder}")
    assert leftovers(tmp_path) == []


def test_superseded_entries_go_with_what_was_made_from_them_but_other_settings_stay(tmp_path):
    old, other = plain(tmp_path), plain(tmp_path, key="exact", setting="exact")
    made_from_old = plain(tmp_path, key="choice", setting=old.folder)
    new = plain(tmp_path, key=2)
    assert (old.folder.exists(), made_from_old.folder.exists()) == (True, True)  # Both are in use.
    restart()
    assert plain(tmp_path, key=2) == new
    left = {path.name.removesuffix(".lock") for path in (tmp_path / "prepared").iterdir()}
    assert left == {new.folder.name, other.folder.name}


def test_an_entry_stays_while_another_server_has_it(tmp_path):
    code = (
        f"import sys, pathlib, {__name__} as t; print(t.plain(pathlib.Path(sys.argv[1]))); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", code, tmp_path], **pipes) as server:
        assert server.stdout.readline()
        plain(tmp_path, key=2)
        assert len(leftovers(tmp_path)) == 2
        server.communicate(b"\n")
    assert [plain(tmp_path, key=2).folder.name] == leftovers(tmp_path)


@pytest.mark.parametrize(
    "other", [{"maker": "another installation"}, {"maker": None, "purpose": None}]
)
def test_what_another_installation_made_stays_until_it_is_long_unused(tmp_path, other):
    manifest = plain(tmp_path).folder / MANIFEST
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | other))
    restart()
    plain(tmp_path, key=2)
    assert manifest.exists()
    os.utime(manifest, (0, time.time() - UNWANTED_SECONDS - 1))
    plain(tmp_path, key=2)
    assert not manifest.parent.exists()


def test_a_long_preparation_shows_progress_under_its_label(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(prepared, "PROGRESS_SECONDS", 0.1)
    with caplog.at_level("INFO", "firstword"):
        plain(tmp_path, 0.2, label="ann (timing it)")
    assert caplog.messages[0] == "Preparing ann (timing it), which is done once"
    assert caplog.messages[-1].startswith("Still preparing ann (timing it), after ")


async def test_a_builder_does_not_outlive_a_killed_server(tmp_path):
    code = f"import sys, pathlib, {__name__} as t; t.plain(pathlib.Path(sys.argv[1]), 600)"
    with subprocess.Popen([sys.executable, "-c", code, tmp_path]) as server:  # noqa: ASYNC220
        try:
            [pid] = await eventually(lambda: (tmp_path / "tally").exists() and builds(tmp_path))
            builder = psutil.Process(int(pid))
        finally:
            server.kill()

    def gone():
        try:
            return builder.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    await eventually(gone)
    assert leftovers(tmp_path) == []
    assert plain(tmp_path).facts == {"gain": 2}
