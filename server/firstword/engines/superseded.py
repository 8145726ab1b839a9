"""Removes the prepared entries that newer ones have replaced.

An entry is superseded when the same work on the same files is wanted under another key, because
the model, the builder or a runtime has changed. So is one made from an entry that has gone. It
stays while any process that opened it lives. If another installation or type of CPU made it, that
one may still want it, so it also stays until nobody has opened it for a week.
"""

import contextlib
import fcntl
import hashlib
import json
import os
import shutil
import sys
import time
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock

from firstword.runtimes.cpus import cpu_description

MANIFEST = "manifest.json"
UNWANTED_SECONDS = 7 * 24 * 3600

_held: dict[Path, BinaryIO] = {}


def origin(folder: Path, work: object, arguments: dict[str, Any]) -> dict[str, Any]:
    """What the manifest of the entry in `folder` has to say for `remove_superseded`."""
    paths = (value for value in arguments.values() if isinstance(value, Path))
    return {
        "purpose": _digest([work, arguments]),
        "maker": _digest([sys.prefix, __file__, cpu_description()]),
        "needs": [path.name for path in paths if path.parent == folder.parent],
    }


def hold(folder: Path) -> None:
    """Keeps an entry for as long as this process lives, since a runtime may read it at any time."""
    manifest = (folder / MANIFEST).open("rb")
    with contextlib.suppress(OSError):  # The cache may be read-only.
        fcntl.flock(manifest, fcntl.LOCK_SH)
        os.utime(manifest.fileno())
    earlier, _held[folder] = _held.get(folder), manifest
    if earlier:
        earlier.close()


def remove_superseded(entries: Path, current: dict[str, Any]) -> None:
    """`current` is the origin of an entry that has just been opened."""
    while sum(_remove(path.parent, current) for path in entries.glob(f"*/{MANIFEST}")):
        pass  # Others may have been made from those.


def _remove(folder: Path, current: dict[str, Any]) -> bool:
    try:
        with (folder / MANIFEST).open("r+b") as file:
            if not _superseded(folder, json.load(file), current):
                return False
            with FileLock(lock := f"{folder}.lock", blocking=False):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(folder)
                Path(lock).unlink(missing_ok=True)
            return True
    except (OSError, ValueError, TypeError, AttributeError):  # In use, read-only or damaged.
        return False


def _superseded(folder: Path, manifest: dict[str, Any], current: dict[str, Any]) -> bool:
    # One that does not give its purpose is from a version whose entries have all been replaced.
    replaced = manifest.get("purpose") in (None, current["purpose"])
    orphaned = not all(folder.with_name(name).exists() for name in manifest.get("needs", ()))
    unwanted = time.time() - (folder / MANIFEST).stat().st_mtime > UNWANTED_SECONDS
    return (replaced or orphaned) and (unwanted or manifest.get("maker") == current["maker"])


def _digest(facts: object) -> str:
    return hashlib.sha256(json.dumps(facts, default=os.path.abspath).encode()).hexdigest()[:16]
