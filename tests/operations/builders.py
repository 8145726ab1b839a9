"""Builders for the cache of prepared voices, which runs each in a process of its own."""

import errno
import os
import signal
import time
from pathlib import Path


def plain(folder, tally, seconds=0, setting=None):
    (folder / "graph").write_text("weights")
    with Path(tally).open("a") as file:
        file.write(f"{os.getpid()}\n")
    time.sleep(seconds)
    return {"gain": 2}


def on_a_full_disk(folder):
    (folder / "graph").write_text("half")
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def short_of_memory(folder):
    raise MemoryError


def out_of_memory(folder):
    (folder / "graph").write_text("half")
    os.kill(os.getpid(), signal.SIGKILL)
