"""Validation of a split's binary files: fairseq's `mmap` datasets and the phrase table."""

import struct
from pathlib import Path

import numpy as np
from fairseq.data.indexed_dataset import MMapIndexedDataset, infer_dataset_impl

from ldnmt_fairseq.artifacts.integrity import (
    build_damage_error,
    build_mismatch_error,
    require_stored_file,
)
from ldnmt_fairseq.utils.array_types import TokenIds

# Magic string, version, dtype code and sentence count.
_INDEX_HEADER = struct.Struct("<9sQBQ")
# An int32 length and an int64 offset.
_INDEX_BYTES_PER_SENTENCE = 12
_PHRASE_COLUMN_COUNT = 5


def validate_dataset(prefix: str) -> None:
    """Reject an incomplete `prefix.idx` or `prefix.bin`. Both may be absent."""
    paths = Path(f"{prefix}.idx"), Path(f"{prefix}.bin")
    if any(path.exists() for path in paths):
        for path in paths:
            require_stored_file(path)
        if infer_dataset_impl(prefix) in ("mmap", None):
            _read_sentence_lengths(prefix)


def load_phrase_table(path: Path, source_prefix: str, target_prefix: str) -> TokenIds:
    """Read the phrase pairs of the datasets at `source_prefix` and `target_prefix`.

    Returns:
        Shape `[phrases, 5]`: a sentence index, then a start and a stop on each side.
    """
    require_stored_file(path)
    try:
        with path.open("rb") as file:
            table = np.lib.format.read_array(file)
    except ValueError as error:
        raise build_damage_error(path, error) from None
    if table.shape[1:] != (_PHRASE_COLUMN_COUNT,) or table.dtype.kind != "i" or (table < 0).any():
        raise build_damage_error(path, f"expected {_PHRASE_COLUMN_COUNT} columns of indices")
    for prefix, stops in ((source_prefix, table[:, 2]), (target_prefix, table[:, 4])):
        lengths = _read_sentence_lengths(prefix)  # including EOS, which no phrase contains
        if (table[:, 0] >= len(lengths)).any() or (stops >= lengths[table[:, 0]]).any():
            raise build_mismatch_error(path, Path(f"{prefix}.idx"), "a phrase is out of range")
    return table


def _read_sentence_lengths(prefix: str) -> TokenIds:
    index_path, data_path = Path(f"{prefix}.idx"), Path(f"{prefix}.bin")
    content = require_stored_file(index_path).read_bytes()
    if len(content) < _INDEX_HEADER.size or infer_dataset_impl(prefix) != "mmap":
        raise build_damage_error(index_path, "expected the header of an mmap index")
    *_, sentence_count = _INDEX_HEADER.unpack_from(content)
    expected_size = _INDEX_HEADER.size + sentence_count * _INDEX_BYTES_PER_SENTENCE
    if len(content) != expected_size:
        raise build_damage_error(index_path, f"expected {expected_size} bytes, got {len(content)}")
    index = MMapIndexedDataset.Index(str(index_path))
    lengths = index.sizes.astype(np.int64)  # a copy, because `index` unmaps the file when deleted
    expected_size = int(lengths.sum()) * np.dtype(index.dtype).itemsize
    if (size := data_path.stat().st_size) != expected_size:
        raise build_mismatch_error(
            data_path, index_path, f"expected {expected_size} bytes, got {size}"
        )
    return lengths
