"""The names of the files in a dataset directory or a model directory."""

from dataclasses import dataclass
from pathlib import Path

from ldnmt_fairseq.artifacts.manifest import MANIFEST_FILENAME
from ldnmt_fairseq.text.factors import validate_factor_names

LAST_CHECKPOINT_FILENAME = "checkpoint_last.pt"
MODEL_FILENAME = "model.pt"
SYSTEM_FILENAME = "system.yaml"
"""The copy, in a data directory, of a user's system file."""
VALIDATION_LOG_FILENAME = "validation.jsonl"
"""The scores of each validation, in the checkpoint directory and the model directory."""
WARM_START_DIRECTORY_NAME = "start"
"""The subdirectory of a dataset directory that holds a copy of the `--start-from` model."""
ORACLE_SUFFIX = "_oracle"
"""The suffix of a split whose inputs contain words of their references."""


@dataclass(frozen=True)
class DatasetPaths:
    """The file paths in the directory `path`, for the language pair `src`-`tgt`."""

    path: Path
    src: str
    tgt: str

    @property
    def annotator_state_path(self) -> Path:
        return self.path / "method.json"

    @property
    def case_forms_path(self) -> Path:
        return self.path / f"truecase.{self.src}.json"

    @property
    def word_counts_path(self) -> Path:
        return self.path / f"counts.{self.tgt}.jsonl"

    def get_dictionary_path(self, language: str) -> Path:
        return self.path / f"dict.{language}.txt"

    def get_subword_model_path(self, language: str) -> Path:
        return self.path / f"subwords.{language}.model"

    def get_factor_vocabulary_path(self, factor_name: str) -> Path:
        return self.path / f"tagset.{factor_name}.txt"

    def get_binary_prefix(self, split: str, language: str) -> str:
        """Return the prefix of fairseq's `.bin` and `.idx` files."""
        return str(self.path / f"{split}.{self.src}-{self.tgt}.{language}")

    def get_factor_path(self, split: str, factor_name: str) -> Path:
        return Path(f"{self.get_binary_prefix(split, self.src)}.{factor_name}.tags")

    def get_phrase_table_path(self, split: str) -> Path:
        return self.path / f"{split}.{self.src}-{self.tgt}.phrases.npy"

    def get_hints_path(self, split: str) -> Path:
        return Path(f"{self.get_binary_prefix(split, self.src)}.hints")

    def get_raw_source_path(self, split: str) -> Path:
        return Path(f"{self.get_binary_prefix(split, self.src)}.raw")

    def get_reference_path(self, split: str) -> Path:
        return Path(f"{self.get_binary_prefix(split, self.tgt)}.raw")

    def find_factor_files(self, train_split: str) -> dict[str, Path]:
        """Map each source factor, in sorted order, to a file that contains all of its tags.

        That is its vocabulary file if it has one, and otherwise its tags for `train_split`.
        """
        patterns = self.get_factor_path(train_split, "*"), self.get_factor_vocabulary_path("*")
        paths = {path.name.split(".")[-2]: path for path in self._find_files(*patterns)}
        validate_factor_names(paths)
        return dict(sorted(paths.items()))

    def list_text_processing_files(self) -> list[Path]:
        """Return the files that a model needs for encoding and decoding: all except the splits."""
        patterns = (
            self.annotator_state_path,
            self.case_forms_path,
            self.get_dictionary_path("*"),
            self.get_subword_model_path("*"),
            self.get_factor_vocabulary_path("*"),
        )
        return [self.path / MANIFEST_FILENAME, *self._find_files(*patterns)]

    def _find_files(self, *patterns: Path) -> list[Path]:
        return [path for pattern in patterns for path in sorted(self.path.glob(pattern.name))]
