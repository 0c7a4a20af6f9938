"""Keeping a long-lived process small."""

import ctypes
import platform

_M_MMAP_THRESHOLD = -3
_LARGE_BLOCK = 128 * 1024  # glibc's own first value


def return_large_blocks() -> None:
    """Have glibc give each large array back to the system when it is freed.

    Left alone, it raises this threshold as arrays are freed, and then keeps the memory of the largest job it has run.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
