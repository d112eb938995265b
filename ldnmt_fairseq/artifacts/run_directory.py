"""The layout of the directory that `--out` names."""

import re
from dataclasses import dataclass
from pathlib import Path

from ldnmt_fairseq.artifacts.directories import (
    LAST_CHECKPOINT_FILENAME,
    MODEL_FILENAME,
    ORACLE_SUFFIX,
    SYSTEM_FILENAME,
    VALIDATION_LOG_FILENAME,
    WARM_START_DIRECTORY_NAME,
)
from ldnmt_fairseq.artifacts.integrity import read_stored_json
from ldnmt_fairseq.artifacts.manifest import MANIFEST_FILENAME, Manifest
from ldnmt_fairseq.artifacts.records import TRAINING_RECORD_FILENAME, TrainingRecord
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.utils.overwriting import OutputDirectory

_ORACLE_FILE_SUFFIX = ".oracle"


@dataclass(frozen=True)
class RunDirectory:
    """The prepared data, checkpoints, exported model and translations of one experiment."""

    path: Path

    @property
    def data_path(self) -> Path:
        return self.path / "data"

    @property
    def warm_start_path(self) -> Path:
        """The copy of the model that `--start-from` named."""
        return self.data_path / WARM_START_DIRECTORY_NAME

    @property
    def checkpoints_path(self) -> Path:
        return self.path / "checkpoints"

    @property
    def last_checkpoint_path(self) -> Path:
        return self.checkpoints_path / LAST_CHECKPOINT_FILENAME

    @property
    def model_path(self) -> Path:
        return self.path / "model"

    @property
    def exported_checkpoint_path(self) -> Path:
        return self.model_path / MODEL_FILENAME

    @property
    def training_record_path(self) -> Path:
        return self.model_path / TRAINING_RECORD_FILENAME

    @property
    def output_record_path(self) -> Path:
        return self.path / "outputs.json"

    def get_hypothesis_path(self, split: str) -> Path:
        """Return the file of the translations of `split`, such as `dev.oracle.hyp`."""
        stem = split.replace("valid", "dev").replace(ORACLE_SUFFIX, _ORACLE_FILE_SUFFIX)
        return self.path / f"{stem}.hyp"

    def has_prepared_data(self) -> bool:
        return (self.data_path / MANIFEST_FILENAME).exists()

    def has_model_or_checkpoints(self) -> bool:
        return self.model_path.exists() or any(self.checkpoints_path.glob("*.pt"))

    def read_data_manifest(self) -> Manifest:
        return Manifest.load(self.data_path)

    def read_training_record(self) -> TrainingRecord | None:
        """Return the record of the exported model, or None if the run has no model.

        Raises:
            InputError: If the model directory was not exported from this run's data.
        """
        self.get_model_output().require_replaceable()
        if not self.exported_checkpoint_path.exists():
            return None
        if Manifest.load(self.model_path).fingerprint != self.read_data_manifest().fingerprint:
            raise InputError(
                f"{self.model_path} was not trained on {self.data_path}; move it, or choose "
                "another --out"
            )
        return read_stored_json(self.training_record_path, TrainingRecord)

    def get_data_output(self) -> OutputDirectory:
        """Return the writer of `data_path`, which deletes the files of an earlier preparation."""
        if not self.has_prepared_data():
            return OutputDirectory(self.data_path, MANIFEST_FILENAME)
        manifest = self.read_data_manifest()
        language = f"({manifest.src}|{manifest.tgt})"
        split = rf"(train|valid|test)({ORACLE_SUFFIX})?\.{manifest.src}-{manifest.tgt}"
        patterns = (
            rf"{split}\.{language}\.(bin|idx|raw|hints|[^.]+\.tags)",
            rf"{split}\.phrases\.npy",
            rf"dict\.{language}\.txt|subwords\.{language}\.model|counts\.{language}\.jsonl",
            rf"tagset\.[^.]+\.txt|method\.json|{WARM_START_DIRECTORY_NAME}",
            re.escape(SYSTEM_FILENAME),
        )
        return OutputDirectory(self.data_path, MANIFEST_FILENAME, "|".join(patterns))

    def get_model_output(self) -> OutputDirectory:
        return build_model_output(self.model_path)


def build_model_output(path: Path) -> OutputDirectory:
    """Return the writer of a model directory, in which only the validation log is optional."""
    return OutputDirectory(path, TRAINING_RECORD_FILENAME, re.escape(VALIDATION_LOG_FILENAME))


def is_oracle_output(path: Path) -> bool:
    """Return whether `path` is named like the translations of an oracle split."""
    return _ORACLE_FILE_SUFFIX in path.suffixes
