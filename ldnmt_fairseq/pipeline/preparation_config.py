"""The options of `ldnmt prepare`, and their validation before any work is done."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

from omegaconf import DictConfig

from ldnmt_fairseq.annotators.annotator_list import NAME_SEPARATOR, AnnotatorList
from ldnmt_fairseq.annotators.base import AnnotatorOptions
from ldnmt_fairseq.annotators.lexical import LexicalAnnotator
from ldnmt_fairseq.augmentation.base import validate_augmentations
from ldnmt_fairseq.chunks.aligner import ChunkAligner
from ldnmt_fairseq.corpus.parallel_corpus import SentencePair
from ldnmt_fairseq.data.directory import ModelDirectory
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.lexicon.lexicon import LexiconEntry
from ldnmt_fairseq.pipeline.back_translation import BackTranslation
from ldnmt_fairseq.pipeline.system_config import System
from ldnmt_fairseq.text.factors import validate_factor_names
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.utils.flags import format_flag


@dataclass(frozen=True)
class PreparationConfig:
    """Everything that determines the prepared data, apart from the corpus."""

    src: str
    tgt: str
    system: System
    preset: str
    src_vocab_size: int | None = None
    tgt_vocab_size: int | None = None
    options: AnnotatorOptions = field(default_factory=AnnotatorOptions)
    lexicons: dict[Path, list[LexiconEntry]] = field(default_factory=dict)
    baseline_path: Path | None = None
    """The model directory that provides the subwords, dictionaries and initial weights."""
    chunk_aligner: ChunkAligner | None = None
    """If set, the aligned segments of long sentences are added to the training set."""
    back_translation: BackTranslation | None = None

    @cached_property
    def settings(self) -> DictConfig:
        return self.system.compose_settings(self.preset)


def create_annotators(config: PreparationConfig) -> AnnotatorList:
    """Return the unfitted annotators. Raise `InputError` if the system cannot work."""
    system, src, tgt = config.system, get_language(config.src), get_language(config.tgt)
    annotators = AnnotatorList(system.annotators, src, tgt, config.options)
    annotators.validate_combination()
    validate_augmentations(system.augmentations, annotators)
    if system.is_custom:
        # Importing the models is slow, and the built-in systems are valid.
        from ldnmt_fairseq.pipeline.system_validation import validate_settings

        validate_settings(config.settings, annotators)
    return annotators


def validate_inputs(
    config: PreparationConfig, splits: Mapping[str, list[SentencePair]], annotators: AnnotatorList
) -> None:
    """Raise `InputError` if the options conflict with each other, `splits` or `annotators`."""
    for code in (config.src, config.tgt):
        if not re.fullmatch(r"\w+", code, re.ASCII):
            raise InputError(f"language code {code!r}: fairseq needs letters, digits or _ (zh_TW)")
    if config.src == config.tgt:
        raise InputError(f"--src and --tgt must differ, got {config.src} for both")
    for name, pairs in splits.items():
        if not pairs:
            raise InputError(f"the {name.replace('valid', 'dev')} set has no sentences")
    system_name, user_factors = config.system.name, splits["train"][0].tags
    validate_factor_names(user_factors)
    for name in user_factors.keys() & annotators.input_spec.factor_names:
        raise InputError(f"system {system_name} sets the factor {name!r}; rename --tags {name}")
    if user_factors and config.chunk_aligner:
        raise InputError("--add-segments cannot split your tags; omit it or --tags")
    if config.back_translation is not None:
        ModelDirectory(config.back_translation.model_path, config.tgt, config.src)
        if user_factors:
            raise InputError("back-translated text would lack your tags; omit it or --tags")
    for name, value in asdict(config.options).items():
        if value and not any(name in annotator.supported_options for annotator in annotators):
            raise InputError(f"system {system_name} does not support {format_flag(name)}")


def open_baseline(config: PreparationConfig) -> ModelDirectory | None:
    """Return the model of `--start-from`, if any. Raise `InputError` if it is incompatible."""
    if (path := config.baseline_path) is None:
        return None
    baseline = ModelDirectory(path, config.src, config.tgt)
    manifest = baseline.manifest
    if manifest.preset != config.preset:
        raise InputError(f"{path} has preset {manifest.preset}; give --preset {manifest.preset}")
    removed_annotators = set(manifest.method.split(NAME_SEPARATOR)) - set(config.system.annotators)
    if LexicalAnnotator.name in removed_annotators:
        raise InputError(
            f"{path} has system {manifest.system}, from which no other can start without the "
            f"annotator {LexicalAnnotator.name}; train a baseline with --system transformer"
        )
    if config.src_vocab_size or config.tgt_vocab_size:
        raise InputError("--start-from reuses its model's subwords; remove the vocabulary size")
    return baseline
