"""The directories that fairseq's `data` argument can name, with their vocabularies."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from fairseq.data.data_utils import infer_language_pair
from torch import Tensor

from ldnmt_fairseq.artifacts.directories import MODEL_FILENAME, DatasetPaths
from ldnmt_fairseq.artifacts.integrity import build_damage_error, require_stored_file
from ldnmt_fairseq.artifacts.manifest import MANIFEST_FILENAME, Manifest
from ldnmt_fairseq.data.consistency import validate_directory, validate_factor_embeddings
from ldnmt_fairseq.data.source_tensor import attach_factors, mark_auxiliary_tokens
from ldnmt_fairseq.data.text_processor import TextProcessor
from ldnmt_fairseq.data.vocabulary import FactorVocabulary, Vocabulary
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.text.factors import AUXILIARY_FACTOR
from ldnmt_fairseq.text.subword_tokenizer import TARGET_PREFIX
from ldnmt_fairseq.utils.array_types import TokenIds
from ldnmt_fairseq.utils.digests import compute_digest

_DIGEST_LENGTH = 16


class FairseqDirectory:
    """A directory with fairseq's dictionaries, such as the output of `fairseq-preprocess`.

    Args:
        paths: The directory and its language pair.
        train_split: The split whose tags form a factor's vocabulary if none is stored.

    Attributes:
        factor_vocabularies: The vocabulary of each source factor, in the order of the columns.
        user_factor_names: The factors that the user supplies with each sentence.
    """

    def __init__(self, paths: DatasetPaths, train_split: str = "train") -> None:
        self.paths = paths
        self.source_vocabulary = _load_vocabulary(paths.get_dictionary_path(paths.src))
        self.target_vocabulary = _load_vocabulary(paths.get_dictionary_path(paths.tgt))
        self.factor_vocabularies = {
            name: FactorVocabulary.load(path)
            for name, path in paths.find_factor_files(train_split).items()
        }
        self.user_factor_names = list(self.factor_vocabularies)

    @property
    def has_hard_constraints(self) -> bool:
        """Whether the auxiliary sequence holds constraints for the search, not encoder input."""
        return False

    @property
    def has_copyable_tokens(self) -> bool:
        """Whether the target-language tokens in a source are its text, to be copied."""
        return False

    @cached_property
    def vocabulary_digest(self) -> str:
        """A digest of both dictionaries. A checkpoint stores it to detect other dictionaries."""
        source = self.source_vocabulary
        symbols = [source.symbols[: source.source_symbol_count], self.target_vocabulary.symbols]
        return compute_digest(symbols)[:_DIGEST_LENGTH]

    @cached_property
    def source_symbols(self) -> list[str]:
        """The text of each source token id."""
        symbols = self.source_vocabulary.symbols
        if not self.has_copyable_tokens:
            return symbols
        return [symbol.removeprefix(TARGET_PREFIX) for symbol in symbols]

    def build_source(self, token_ids: TokenIds, factors: Mapping[str, Sequence[str]]) -> TokenIds:
        """Combine a sentence's `token_ids`, which end in EOS, with each factor's subword tags."""
        if AUXILIARY_FACTOR in factors:
            token_ids = mark_auxiliary_tokens(token_ids, factors[AUXILIARY_FACTOR])
        factor_ids = [
            vocabulary.encode_tags(factors[name])
            for name, vocabulary in self.factor_vocabularies.items()
        ]
        return attach_factors(token_ids, factor_ids)

    def decode_target(
        self, token_ids: Tensor, post_process: str | None = None, unknown_symbol: str = "<unk>"
    ) -> str:
        """Return the text of a hypothesis. `post_process` is a value of `--post-process`."""
        return self.target_vocabulary.string(token_ids, post_process, unk_string=unknown_symbol)


class DatasetDirectory(FairseqDirectory):
    """The output of `ldnmt prepare`, which adds a manifest and a text processor for raw text.

    Raises:
        InputError: A file is missing, damaged or inconsistent, or `src` or `tgt` is given and
            differs from the directory's language.
    """

    def __init__(self, path: Path, src: str | None = None, tgt: str | None = None) -> None:
        _require_directory(path)
        if not (path / MANIFEST_FILENAME).exists():
            raise _build_missing_data_error(path)
        self.manifest = Manifest.load(path)
        languages = self.manifest.src, self.manifest.tgt
        if (requested_languages := (src or languages[0], tgt or languages[1])) != languages:
            raise InputError(
                f"{path} is for {'-'.join(languages)}, not {'-'.join(requested_languages)}"
            )
        paths = DatasetPaths(path, *languages)
        self.text_processor = TextProcessor.load(paths, self.manifest)
        super().__init__(paths)
        vocabularies = self.source_vocabulary, self.target_vocabulary
        for vocabulary in vocabularies:
            vocabulary.ignores_post_processing = True
        validate_directory(paths, self.text_processor, *vocabularies, self.factor_vocabularies)
        self.user_factor_names = [
            name
            for name in self.factor_vocabularies
            if name not in self.text_processor.annotators.input_spec.factor_names
        ]

    @property
    def has_hard_constraints(self) -> bool:
        return self.text_processor.annotators.input_spec.has_hard_constraints

    @property
    def has_copyable_tokens(self) -> bool:
        return self.text_processor.annotators.input_spec.copies_source_words

    def decode_target(
        self, token_ids: Tensor, post_process: str | None = None, unknown_symbol: str = "<unk>"
    ) -> str:
        return self.text_processor.decode(super().decode_target(token_ids, None, unknown_symbol))


class ModelDirectory(DatasetDirectory):
    """The output of `ldnmt train`: a dataset directory with a checkpoint instead of the splits."""

    def __init__(self, path: Path, src: str | None = None, tgt: str | None = None) -> None:
        self.checkpoint_path = path / MODEL_FILENAME
        if not ((path / MANIFEST_FILENAME).exists() and self.checkpoint_path.exists()):
            raise InputError(f"{path} is not a model directory; `ldnmt train DIR` writes DIR/model")
        super().__init__(path, src, tgt)
        validate_factor_embeddings(self.paths, self.factor_vocabularies)


def open_directory(
    path: Path, src: str | None = None, tgt: str | None = None, train_split: str = "train"
) -> FairseqDirectory:
    """Open the `data` argument of a fairseq command: a `DatasetDirectory` if it has a manifest."""
    _require_directory(path)
    if (path / MANIFEST_FILENAME).exists():
        return DatasetDirectory(path, src, tgt)
    if src is None or tgt is None:
        src, tgt = infer_language_pair(str(path))
    if src is None or tgt is None:
        raise _build_missing_data_error(path)
    return FairseqDirectory(DatasetPaths(path, src, tgt), train_split)


def _require_directory(path: Path) -> None:
    if not path.is_dir():
        raise InputError(f"{path}: no such directory")


def _build_missing_data_error(path: Path) -> InputError:
    return InputError(f"{path} contains no prepared data; `ldnmt prepare` writes it to DIR/data")


def _load_vocabulary(path: Path) -> Vocabulary:
    require_stored_file(path)
    try:
        with path.open(encoding="utf-8") as file:
            return Vocabulary.load(file)
    except (ValueError, RuntimeError) as error:
        raise build_damage_error(path, error) from None
