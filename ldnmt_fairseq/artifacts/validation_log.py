"""`validation.jsonl`: the loss and scores of each validation, for each validation subset."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, Required, TypedDict

import msgspec

from ldnmt_fairseq.artifacts.directories import ORACLE_SUFFIX
from ldnmt_fairseq.artifacts.integrity import require_stored_file
from ldnmt_fairseq.utils.text_io import read_json_lines, write_json_lines

TRANSLATION_METRICS = ("bleu", "chrf")
"""The scores that validation computes by translating."""
LOSS_METRICS = ("loss", "nll_loss", "ppl")
"""The values of `--best-checkpoint-metric` for which lower is better."""

type ValidationRecord = dict[str, Any]
"""`updates`, `subset` and the scores. A reference-informed subset also has `"oracle": true`."""


class _RecordSchema(TypedDict, total=False):
    """Every key is stored and must not change."""

    updates: Required[int]
    subset: str
    oracle: bool
    nll_loss: float
    bleu: float
    chrf: float


def read_validation_log(path: Path, default_subset: str = "valid") -> list[ValidationRecord]:
    """Read and validate the records of all subsets.

    Args:
        path: The log file.
        default_subset: The subset of records that name none. Versions up to 0.6.0 wrote such
            records, for the last subset of `--valid-subset` only.
    """
    require_stored_file(path, allow_empty=True)
    records = read_json_lines(path, partial(msgspec.convert, type=_RecordSchema))
    return [{**record, **_label_subset(record.get("subset", default_subset))} for record in records]


def append_validation_record(
    path: Path, subset: str, updates: int, scores: Mapping[str, float], default_subset: str
) -> None:
    """Append a record, and drop those that a run resumed from an earlier checkpoint will repeat."""
    kept_records = [
        record
        for record in (read_validation_log(path, default_subset) if path.exists() else [])
        if record["updates"] < updates
        or (record["updates"] == updates and record["subset"] != subset)
    ]
    write_json_lines(path, [*kept_records, {"updates": updates, **_label_subset(subset), **scores}])


def _label_subset(subset: str) -> ValidationRecord:
    if subset.endswith(ORACLE_SUFFIX):
        return {"subset": subset, "oracle": True}
    return {"subset": subset}
