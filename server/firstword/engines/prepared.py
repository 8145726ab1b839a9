"""The cache of what is worked out from a model: graphs, levels and the choice of runtime.

An entry is a folder, named by everything that it depends on. It appears whole or not at all, is
checked when opened, and is rebuilt if it is damaged. It is built in a process of its own, so that
the server neither imports the tools nor keeps their memory. What a read-only cache lacks is built
in a temporary folder, since an image may run on another type of CPU than the one that built it.
`engines.superseded` says when an entry is removed.
"""

import errno
import functools
import hashlib
import json
import logging
import os
import pkgutil
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock

from firstword.engines.superseded import MANIFEST, hold, origin, remove_superseded
from firstword.errors import FirstwordError, Status

log = logging.getLogger(__name__)

READ_ONLY = (errno.EROFS, errno.EACCES, errno.EPERM)
PROGRESS_SECONDS = 10
# The runtimes report a lack of memory or threads with the same classes as a bad graph.
SHORTAGE = re.compile(
    "bad_alloc|to allocate|out of memory|pthread_create|new thread", re.IGNORECASE
)


@dataclass(frozen=True)
class Prepared:
    folder: Path
    facts: dict[str, Any]  # What the builder returned.


@dataclass(frozen=True)
class _Recipe:
    label: str
    builder: str
    arguments: dict[str, Any]
    origin: dict[str, Any]


def prepare(
    cache_dir: Path, name: str, key: object, builder: str, label: str = "", /, **arguments: Any
) -> Prepared:
    """Opens an entry, first calling `module:function` as `builder(folder, **arguments)` if needed.

    The key, the arguments and the builder's result are JSON; paths arrive as strings. An entry
    supersedes those with the same name, builder and arguments. The log calls it `label`, which
    begins with the voice's name, as in "af_heart (measuring its level)".
    """
    digest = hashlib.sha256(json.dumps([builder, key]).encode()).hexdigest()[:16]
    folder = cache_dir / "prepared" / f"{name}-{digest}"
    recipe = _Recipe(label or name, builder, arguments, origin(folder, [name, builder], arguments))
    found = _open(folder) or _build_where_possible(cache_dir, folder, recipe)
    remove_superseded(folder.parent, recipe.origin)
    return found


def raise_if_shortage(error: Exception) -> None:
    """For a builder that would keep a failure as a fact, since a shortage may pass."""
    if isinstance(error, OSError):
        raise error
    if isinstance(error, MemoryError) or SHORTAGE.search(str(error)):
        raise MemoryError from error


def _build_where_possible(cache_dir: Path, folder: Path, recipe: _Recipe) -> Prepared:
    try:
        try:
            return _open_or_build(folder, recipe)
        except OSError as error:
            if error.errno not in READ_ONLY:
                raise
        log.warning(
            "%s is read-only, so %s is prepared again at each start", cache_dir, recipe.label
        )
        return _open_or_build(Path(_spare_cache().name, folder.name), recipe)
    except OSError as error:
        raise FirstwordError(
            f"cannot prepare {recipe.label} in {cache_dir} ({error.strerror or error}): "
            "free some space there, or name a writable folder with --cache-dir",
            Status.UNAVAILABLE,
        ) from error


@functools.cache
def _spare_cache() -> tempfile.TemporaryDirectory[str]:
    """Lasts as long as the process."""
    return tempfile.TemporaryDirectory(prefix="firstword-")


def _open_or_build(folder: Path, recipe: _Recipe) -> Prepared:
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if found := _open(folder):  # Another server built it meanwhile.
            return found
        log.info("Preparing %s, which is done once", recipe.label)
        facts = _build(folder, recipe)
        hold(folder)
        return Prepared(folder, facts)


def _checksum(path: Path) -> int:
    total = 0
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            total = zlib.crc32(block, total)
    return total


def _open(folder: Path) -> Prepared | None:
    try:
        hold(folder)
        manifest = json.loads((folder / MANIFEST).read_bytes())
        intact = all(_checksum(folder / name) == crc for name, crc in manifest["files"].items())
        return Prepared(folder, manifest["facts"]) if intact else None
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None


def _build(folder: Path, recipe: _Recipe) -> dict[str, Any]:
    for stale in folder.parent.glob(f"{folder.name}.partial*"):  # Left by a killed process.
        shutil.rmtree(stale, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f"{folder.name}.partial") as scratch:
        work, outcome = Path(scratch, "entry"), Path(scratch, "outcome.json")
        work.mkdir()
        order = json.dumps([recipe.builder, work, outcome, recipe.arguments], default=os.fspath)
        command = [sys.executable, "-P", "-m", __name__, order]
        # Standard output may be carrying audio. The terminal's signals are for us to handle.
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=2, start_new_session=True
        ) as child:
            _wait(child, recipe.label)
        if child.returncode:
            raise FirstwordError(
                f"preparing {recipe.label} failed with exit status {child.returncode}: see the "
                "message above, and check that the disk and the memory are not full",
                Status.INTERNAL,
            )
        result = json.loads(outcome.read_bytes())
        if "refused" in result:
            raise FirstwordError(result["refused"])
        if "short" in result:
            raise FirstwordError(
                f"there was too little memory to prepare {recipe.label}: free some, and retry",
                Status.UNAVAILABLE,
            )
        if "failed" in result:
            raise OSError(result["failed"])
        files = {path.name: _checksum(path) for path in work.iterdir()}
        (work / MANIFEST).write_text(json.dumps(result | recipe.origin | {"files": files}))
        shutil.rmtree(folder, ignore_errors=True)
        work.rename(folder)
    return dict(result["facts"])


def _wait(child: subprocess.Popen[bytes], label: str) -> None:
    began = time.monotonic()
    while child.returncode is None:
        try:
            child.wait(PROGRESS_SECONDS)
        except subprocess.TimeoutExpired:
            log.info("Still preparing %s, after %.0f s", label, time.monotonic() - began)


def _die_with_parent(scratch: Path) -> None:
    os.read(sys.stdin.fileno(), 1)  # Nothing is ever written, so this waits for the pipe to close.
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def _run_builder(order: str) -> None:
    builder, work, outcome, arguments = json.loads(order)
    threading.Thread(target=_die_with_parent, args=[Path(work).parent], daemon=True).start()
    try:
        result = {"facts": pkgutil.resolve_name(builder)(Path(work), **arguments)}
    except FirstwordError as error:
        result = {"refused": str(error)}
    except MemoryError:
        result = {"short": True}
    except OSError as error:
        shutil.rmtree(work)  # Makes room for the answer on a full disk.
        result = {"failed": error.strerror or str(error)}
    Path(outcome).write_text(json.dumps(result))


if __name__ == "__main__":
    _run_builder(sys.argv[1])
