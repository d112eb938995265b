"""Tracking which data and model produced the translations in a run directory."""

import logging
from collections.abc import Iterable
from pathlib import Path

from ldnmt_fairseq.artifacts.directories import ORACLE_SUFFIX
from ldnmt_fairseq.artifacts.integrity import read_stored_json
from ldnmt_fairseq.artifacts.records import OutputRecord, write_record
from ldnmt_fairseq.artifacts.run_directory import RunDirectory
from ldnmt_fairseq.utils.digests import compute_file_digest
from ldnmt_fairseq.utils.overwriting import rename_to_backup

logger = logging.getLogger(__name__)

_OUTPUT_SUFFIXES = (".hyp", ".hints", ".gates")
_HELD_OUT_SPLITS = ("valid", "test", "valid" + ORACLE_SUFFIX, "test" + ORACLE_SUFFIX)


def record_outputs(run: RunDirectory, split: str) -> None:
    """Record that the output files of `split` come from the current data and model."""
    record, previous = _create_output_record(run), _read_output_record(run)
    if previous and (previous.data, previous.model) == (record.data, record.model):
        record.files |= previous.files
    for path in _list_output_files(run, split):
        record.files[path.name] = compute_file_digest(path)
    write_record(run.output_record_path, record)


def is_output_current(run: RunDirectory, split: str) -> bool | None:
    """Return whether the hypotheses of `split` come from the current data and model.

    The result is None for a run of release 0.6.0 or earlier, which has no record. Modification
    times are no substitute, because copying a directory reorders them.
    """
    if (record := _read_output_record(run)) is None:
        return None
    current, hypothesis_path = _create_output_record(run), run.get_hypothesis_path(split)
    return (
        record.data == current.data
        and current.model in (record.model, None)
        and hypothesis_path.exists()
        and record.files.get(hypothesis_path.name) == compute_file_digest(hypothesis_path)
    )


def discard_outputs(run: RunDirectory, splits: Iterable[str] = _HELD_OUT_SPLITS) -> None:
    """Remove the output files of `splits`, so that they cannot be scored as current ones.

    A file that the record does not list may be the user's, and is renamed instead of deleted.
    """
    record = _read_output_record(run)
    for split in splits:
        for path in _list_output_files(run, split):
            if record and record.files.get(path.name) == compute_file_digest(path):
                path.unlink()
            else:
                backup_name = rename_to_backup(path).name
                logger.warning(
                    "renamed %s to %s: it may come from another model", path, backup_name
                )


def _list_output_files(run: RunDirectory, split: str) -> list[Path]:
    paths = map(run.get_hypothesis_path(split).with_suffix, _OUTPUT_SUFFIXES)
    return [path for path in paths if path.exists()]


def _read_output_record(run: RunDirectory) -> OutputRecord | None:
    path = run.output_record_path
    return read_stored_json(path, OutputRecord) if path.exists() else None


def _create_output_record(run: RunDirectory) -> OutputRecord:
    path = run.exported_checkpoint_path
    model_digest = compute_file_digest(path) if path.exists() else None
    return OutputRecord(run.read_data_manifest().fingerprint, model_digest, {})
