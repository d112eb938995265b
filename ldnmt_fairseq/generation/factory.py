"""Construction of a `TranslationGenerator` from fairseq's generation options."""

from collections.abc import Sequence
from dataclasses import fields, replace
from statistics import fmean
from types import SimpleNamespace
from typing import Any

from fairseq.dataclass.configs import GenerationConfig
from fairseq.models import BaseFairseqModel
from fairseq.tasks import FairseqTask
from torch import Tensor

from ldnmt_fairseq.annotators.lexical import LexicalAnnotator
from ldnmt_fairseq.artifacts.manifest import Manifest
from ldnmt_fairseq.data.directory import DatasetDirectory, FairseqDirectory
from ldnmt_fairseq.data.vocabulary import BOS, PAD, UNK, Vocabulary
from ldnmt_fairseq.generation.beam_search import BeamSearch
from ldnmt_fairseq.generation.fairseq_backend import (
    AlignmentGenerator,
    FairseqSearch,
    HardTermConstraints,
)
from ldnmt_fairseq.generation.generator import TranslationGenerator
from ldnmt_fairseq.generation.logits_processors.base import LogitsProcessor
from ldnmt_fairseq.generation.logits_processors.entities import (
    EntityContinuationPenalty,
    classify_tokens,
    extract_entity_terms,
)
from ldnmt_fairseq.generation.logits_processors.length import EosPenaltyProcessor, OutputLimits
from ldnmt_fairseq.generation.logits_processors.names import InventedNamePenalty, NameSupport
from ldnmt_fairseq.generation.logits_processors.repetition import (
    StutterPenalty,
    TrigramRepetitionPenalty,
    mark_stutter_tokens,
)
from ldnmt_fairseq.generation.logits_processors.script import (
    LatinScriptPenalty,
    map_latin_spellings,
)
from ldnmt_fairseq.generation.logits_processors.terms import (
    TermFinder,
    TermRewardProcessor,
    Terms,
)
from ldnmt_fairseq.generation.logits_processors.tokens import UnknownTokenPenalty
from ldnmt_fairseq.generation.reranker import EntityReranker
from ldnmt_fairseq.generation.search import Ensemble, SourceBatch
from ldnmt_fairseq.generation.segmentation import LineSegmenter
from ldnmt_fairseq.models import LexicalTransformer
from ldnmt_fairseq.models.compatibility import is_plugin_model
from ldnmt_fairseq.text.subword_tokenizer import LITERAL_MARKER

_DEFAULTS = GenerationConfig()
# A value other than the default selects fairseq's backend.
_FAIRSEQ_ONLY_OPTIONS = (
    "constraints",
    "diverse_beam_groups",
    "diversity_rate",
    "lm_path",
    "match_source_len",
    "no_repeat_ngram_size",
    "prefix_size",
    "sampling",
    "sampling_topk",
    "sampling_topp",
    "temperature",
)
_DEFAULT_MAX_SOURCE_LENGTH = 1024
# The default output limit: this multiple of the expected length, plus a constant.
_MAX_LENGTH_MULTIPLIER, _MAX_LENGTH_OFFSET = 2, 20
# Fractions of `name_penalty`. Truncating an entity can be correct: 180万 is 1,8 triệu.
_CONTINUATION_PENALTY_FRACTION = 0.25
_SCRIPT_PENALTY_FRACTION = 0.5
_INVENTION_PENALTY_FRACTION = 0.25
_STUTTER_MULTIPLIER = 3  # of `repeat_penalty`
_RETRY_BEAM_MULTIPLIER = 3
# In nats per token. The glossary reward is tuned on the ALT dev set.
_GLOSSARY_REWARD = 4.0
_ENTITY_REWARD = 2.5


def build_generator(
    models: Ensemble,
    args: object,
    directory: FairseqDirectory,
    find_terms: TermFinder,
    *,
    max_source_length: int = _DEFAULT_MAX_SOURCE_LENGTH,
    constrained: bool = True,
    fairseq_search: bool = False,
    **fairseq_options: Any,
) -> TranslationGenerator:
    """Build the generator for `models`. It scans the vocabulary, so reuse the result.

    Args:
        models: The ensemble, without distributed wrappers.
        args: Has any of the attributes of `GenerationConfig`. The others take their defaults.
        directory: The data that the models were trained on.
        find_terms: Finds the glossary terms or hard constraints in a batch.
        max_source_length: Longer lines are split, as are those longer than any training source.
        constrained: Whether to enforce the hard constraints of a system that has them.
        fairseq_search: Whether to use fairseq's backend even if no option requires it.
        **fairseq_options: The optional arguments of `FairseqTask.build_generator`.
    """
    config = _complete_config(args)
    config.lenpen *= fmean(getattr(model, "lenpen_scale", 1.0) for model in models)
    manifest = directory.manifest if isinstance(directory, DatasetDirectory) else None
    limits = _build_limits(config, manifest, directory.target_vocabulary)

    def build_fairseq_search(config: GenerationConfig, **options: Any) -> FairseqSearch:
        task = SimpleNamespace(target_dictionary=directory.target_vocabulary)  # all that it reads
        return FairseqSearch(FairseqTask.build_generator(task, models, config, **options), limits)

    if config.print_alignment:
        arguments = {"print_alignment": str(config.print_alignment)}
        arguments |= fairseq_options.get("extra_gen_cls_kwargs") or {}
        # Without a segmenter, so that the links index the tokens of the entire line.
        return TranslationGenerator(
            build_fairseq_search(
                config, seq_gen_cls=AlignmentGenerator, extra_gen_cls_kwargs=arguments
            )
        )

    if fairseq_search or _requires_fairseq_search(models, config, fairseq_options):
        generator = TranslationGenerator(build_fairseq_search(config, **fairseq_options))
    else:
        find_soft_terms = None if directory.has_hard_constraints else find_terms
        search, reranker = _build_beam_search(models, config, limits, directory, find_soft_terms)
        # Threads would draw the dropout masks in a different order in each run.
        uses_threads = not config.retain_dropout
        generator = TranslationGenerator(search, reranker=reranker, uses_threads=uses_threads)

    term_constraints = None
    if directory.has_hard_constraints and constrained and not config.constraints:
        backend = build_fairseq_search(replace(config, constraints="unordered"), **fairseq_options)
        term_constraints = HardTermConstraints(backend, find_terms)
    if manifest:
        max_source_length = min(max_source_length, manifest.longest_source)
    abbreviations = frozenset(manifest.abbreviations if manifest else ())
    segmenter = LineSegmenter(directory.source_symbols, max_source_length, abbreviations)
    return replace(generator, segmenter=segmenter, term_constraints=term_constraints)


def unwrap_model(model: BaseFairseqModel) -> BaseFairseqModel:
    """Remove the wrappers of distributed training, which forward attributes but hide the class."""
    while not isinstance(model, BaseFairseqModel):
        model = model.module
    return model


def _complete_config(args: object) -> GenerationConfig:
    names = (field.name for field in fields(GenerationConfig))
    return GenerationConfig(**{name: getattr(args, name) for name in names if hasattr(args, name)})


def _requires_fairseq_search(
    models: Ensemble, config: GenerationConfig, fairseq_options: dict[str, Any]
) -> bool:
    return (
        not all(map(is_plugin_model, models))
        or any(fairseq_options.get(name) for name in ("seq_gen_cls", "prefix_allowed_tokens_fn"))
        or any(getattr(config, name) != getattr(_DEFAULTS, name) for name in _FAIRSEQ_ONLY_OPTIONS)
    )


def _build_limits(
    config: GenerationConfig, manifest: Manifest | None, vocabulary: Vocabulary
) -> OutputLimits:
    coefficients = config.max_len_a, config.max_len_b
    if manifest is None:
        return OutputLimits(*coefficients, config.min_len)
    if coefficients == (_DEFAULTS.max_len_a, _DEFAULTS.max_len_b):
        # fairseq's 200 tokens would truncate a long sentence, and let a short one loop.
        coefficients = _MAX_LENGTH_MULTIPLIER * manifest.length_ratio, _MAX_LENGTH_OFFSET
    banned_token_ids = BOS, PAD, UNK, vocabulary.index(LITERAL_MARKER)
    return OutputLimits(*coefficients, config.min_len, banned_token_ids=banned_token_ids)


def _build_beam_search(
    models: Ensemble,
    config: GenerationConfig,
    limits: OutputLimits,
    directory: FairseqDirectory,
    find_terms: TermFinder | None,
) -> tuple[BeamSearch, EntityReranker | None]:
    """Return the fast backend with its logits processors, and the reranker if there is one."""
    length_penalty = 0.0 if config.unnormalized else config.lenpen
    search = BeamSearch(config.beam, limits, length_penalty)
    if config.unkpen:
        search = search.add_processors(lambda batch: [UnknownTokenPenalty(config.unkpen)])
    if find_terms:
        search = _add_term_reward(search, find_terms, _GLOSSARY_REWARD)
    if lexical_models := [model for model in models if isinstance(model, LexicalTransformer)]:
        assert isinstance(directory, DatasetDirectory)  # the architecture requires its annotator
        return _add_lexical_penalties(search, lexical_models, directory)
    return search, None


def _add_lexical_penalties(
    search: BeamSearch, lexical_models: Sequence[LexicalTransformer], directory: DatasetDirectory
) -> tuple[BeamSearch, EntityReranker]:
    # The members of an ensemble have the same dictionaries and lexicon, but different penalties.
    model = lexical_models[0]
    entity_penalty = fmean(member.name_penalty for member in lexical_models)
    eos_penalty = fmean(member.end_penalty for member in lexical_models)
    repetition_penalty = fmean(member.repeat_penalty for member in lexical_models)
    annotator = directory.text_processor.annotators.find_annotator(LexicalAnnotator)
    assert annotator is not None
    length_ratio, vocabulary = directory.manifest.length_ratio, directory.target_vocabulary
    stutter_masks = mark_stutter_tokens(vocabulary, annotator.cognates.transliterator.target_words)
    name_support = NameSupport(annotator, directory.source_vocabulary, vocabulary)
    token_classes, spelling_ids = (
        classify_tokens(vocabulary.symbols),
        map_latin_spellings(vocabulary),
    )

    def build_penalties(batch: SourceBatch) -> list[LogitsProcessor]:
        copyable_ids = model.get_copyable_token_ids(batch.src_tokens)
        device = copyable_ids.device
        processors: list[LogitsProcessor] = [
            EosPenaltyProcessor(batch.src_lengths, length_ratio, eos_penalty),
            TrigramRepetitionPenalty(copyable_ids, repetition_penalty),
            StutterPenalty(copyable_ids, stutter_masks, _STUTTER_MULTIPLIER * repetition_penalty),
            EntityContinuationPenalty(
                copyable_ids,
                token_classes.to(device),
                _CONTINUATION_PENALTY_FRACTION * entity_penalty,
            ),
        ]
        if spelling_ids is None:
            penalty = _INVENTION_PENALTY_FRACTION * entity_penalty
            processors.append(InventedNamePenalty(name_support, batch.src_tokens, penalty))
        else:
            candidate_ids = model.get_candidate_token_ids(batch.src_tokens)
            penalty = _SCRIPT_PENALTY_FRACTION * entity_penalty
            processors.append(LatinScriptPenalty(candidate_ids, spelling_ids.to(device), penalty))
        return processors

    def find_entity_terms(src_tokens: Tensor) -> list[Terms]:
        copyable_ids = model.get_copyable_token_ids(src_tokens)
        return extract_entity_terms(copyable_ids, token_classes.to(src_tokens.device))

    search = search.add_processors(build_penalties)
    retry_search = None
    if entity_penalty > 0 and search.beam_size > 1:  # greedy search is chosen for its speed
        retry_search = replace(search, beam_size=_RETRY_BEAM_MULTIPLIER * search.beam_size)
        retry_search = _add_term_reward(retry_search, find_entity_terms, _ENTITY_REWARD)
    return search, EntityReranker(
        model.get_copyable_token_ids,
        vocabulary.symbols,
        entity_penalty,
        retry_search,
        include_lowercase=not directory.source_vocabulary.is_latin_script,
    )


def _add_term_reward(search: BeamSearch, find_terms: TermFinder, reward: float) -> BeamSearch:
    def build_reward(batch: SourceBatch) -> list[LogitsProcessor]:
        if not any(terms := find_terms(batch.src_tokens)):
            return []
        return [TermRewardProcessor(terms, reward, search.beam_size, batch.src_tokens.device)]

    return search.add_processors(build_reward)
