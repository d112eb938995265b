"""The JSON records that `ldnmt train` and `ldnmt run` keep in a run directory."""

from pathlib import Path

import msgspec

from ldnmt_fairseq.utils.text_io import write_lines

TRAINING_RECORD_FILENAME = "training.json"


class TrainingRecord(msgspec.Struct, omit_defaults=True):
    """`training.json`: the user's fairseq flags, the exported checkpoints and their dev score."""

    flags: list[str]
    checkpoints: list[str]
    dev_bleu: float | None = None
    dev_chrf: float | None = None
    command: str = "train"
    """The `ldnmt` command that wrote the model directory."""


class OutputRecord(msgspec.Struct):
    """`outputs.json`: digests of the data and model, and of each file translated with them."""

    data: str
    model: str | None
    files: dict[str, str]


def write_record(path: Path, record: msgspec.Struct) -> None:
    """Write `record` as indented JSON."""
    write_lines(path, [msgspec.json.format(msgspec.json.encode(record), indent=2).decode()])
