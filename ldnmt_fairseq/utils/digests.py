"""SHA-256 digests of values and files. Fingerprints and cache keys depend on them."""

import hashlib
import json
from pathlib import Path


def compute_digest(value: object) -> str:
    """Return the hexadecimal SHA-256 digest of the JSON serialization of `value`."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def compute_file_digest(path: Path) -> str:
    """Return the hexadecimal SHA-256 digest of the contents of `path`."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
