"""A content-addressed disk cache for slow corpus analyses, shared by all runs.

Entries contain indices and tags, never corpus text. Deleting the directory is always safe.
"""

import gzip
import json
import logging
import os
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from platformdirs import user_cache_path

from ldnmt_fairseq.utils.digests import compute_digest
from ldnmt_fairseq.utils.filesystem import replace_atomically

logger = logging.getLogger(__name__)


def get_cache_directory() -> Path:
    """Return `LDNMT_CACHE`, or else the platform's user cache directory. It may not exist."""
    return Path(os.environ.get("LDNMT_CACHE") or user_cache_path("ldnmt"))


@contextmanager
def override_environment(**variables: str | None) -> Iterator[None]:
    """Set environment variables within the block. None unsets a variable.

    Libraries read the location of their caches from the environment when they are imported.
    """
    previous_values = {name: os.environ.get(name) for name in variables}
    _update_environment(variables)
    try:
        yield
    finally:
        _update_environment(previous_values)


def _update_environment(variables: Mapping[str, str | None]) -> None:
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


def load_or_compute[Json](namespace: str, key: object, compute: Callable[[], Json]) -> Json:
    """Return the cached result for `key`, or else call `compute` and cache its result.

    A corrupt entry is a cache miss, and an unwritable cache directory only logs a warning.

    Args:
        namespace: The prefix of the entry's file name, such as `links`.
        key: Everything that the result depends on. Must be serializable as JSON.
        compute: Computes the result, which must be serializable as JSON.
    """
    path = get_cache_directory() / f"{namespace}-{compute_digest(key)}.json.gz"
    with suppress(OSError, EOFError, ValueError, zlib.error):
        return json.loads(gzip.decompress(path.read_bytes()))
    result = compute()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with replace_atomically(path) as staging_path:
            staging_path.write_bytes(gzip.compress(json.dumps(result).encode(), compresslevel=3))
    except OSError as error:
        logger.warning(
            "cannot cache the %s (%s); set LDNMT_CACHE to a writable directory", namespace, error
        )
    return result
