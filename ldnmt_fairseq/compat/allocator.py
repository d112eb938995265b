"""Process-wide settings of the glibc memory allocator. Other C libraries are left unchanged."""

import ctypes
import platform

# `mallopt` parameters, from malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3


def retain_freed_memory() -> None:
    """Raise glibc's thresholds so that it reuses the memory of large tensors.

    torch has no caching allocator for the CPU, and glibc returns large blocks to the operating
    system immediately. The resulting page faults take a sixth of a training step.
    """
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, 1 << 28)
        libc.mallopt(_M_TRIM_THRESHOLD, 1 << 29)


def release_freed_memory() -> None:
    """Return free heap pages to the system. Varying batch shapes fragment gigabytes of heap."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
