"""Keeps the process as small as what it holds.

Threads keep glibc's separate heaps. One shared heap saves 10 to 30 MB, but its lock costs two
workers a quarter of their speed.
"""

import ctypes
import gc
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # From glibc's malloc.h.
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_largest_tensors = {2 << 20}


def return_free_memory() -> None:
    gc.unfreeze()
    gc.collect()
    gc.freeze()  # Or each full collection would stop the event loop to walk over it all.
    trim_heaps()


def trim_heaps() -> None:
    """Loading a model frees far more than it keeps, and glibc holds on to that until asked.

    It would also keep each thread's peak from a long segment, unless its thresholds are fixed.
    """
    if _GLIBC:
        _GLIBC.mallopt(M_MMAP_THRESHOLD, max(_largest_tensors))
        _GLIBC.mallopt(M_TRIM_THRESHOLD, 2 * max(_largest_tensors))
        _GLIBC.malloc_trim(0)


def expect_tensors(size: int) -> None:
    """Blocks of up to this many bytes are reused. Fresh pages can cost more than the arithmetic."""
    _largest_tensors.add(size)
    trim_heaps()
