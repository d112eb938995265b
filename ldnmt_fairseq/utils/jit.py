"""Decorators that compile functions with Numba, and cache the machine code on disk.

Numba is slow to import, so import a module that defines kernels only where they are called.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba

from ldnmt_fairseq.utils.cache import get_cache_directory
from ldnmt_fairseq.utils.digests import compute_digest

type _Kernel = Callable[..., Any]

# Importing fairseq can set the root logger to DEBUG, at which compiling logs thousands of lines.
logging.getLogger("numba").setLevel(logging.WARNING)


def compile_kernel(function: _Kernel) -> _Kernel:
    """Compile `function` on its first call. It releases the GIL, and may reassociate sums."""
    return _create_kernel(function, fastmath={"reassoc", "contract", "nsz"})


def compile_exact_kernel(function: _Kernel) -> _Kernel:
    """Like `compile_kernel`, but without fast math, so that all processors round identically."""
    return _create_kernel(function, fastmath=False)


def _create_kernel(function: _Kernel, fastmath: set[str] | bool) -> _Kernel:
    kernel = numba.njit(function, nogil=True, fastmath=fastmath, error_model="numpy")
    config: Any = numba.config  # Its attributes are created at run time.
    # `enable_caching` reads this setting once. The host program's NUMBA_CACHE_DIR takes precedence.
    host_directory = config.CACHE_DIR
    digest = _compute_source_digest(Path(function.__code__.co_filename).parent)
    config.CACHE_DIR = host_directory or str(get_cache_directory() / "kernels" / digest)
    try:
        # If no directory is writable, every process compiles the kernel, in a few seconds.
        with suppress(RuntimeError):
            kernel.enable_caching()
    finally:
        config.CACHE_DIR = host_directory
    return kernel


@cache
def _compute_source_digest(package_directory: Path) -> str:
    """Numba does not recompile a kernel after an upgrade changes a callee in a sibling module."""
    sources = [path.read_text("utf-8") for path in sorted(package_directory.glob("*.py"))]
    return compute_digest(sources)[:16]
