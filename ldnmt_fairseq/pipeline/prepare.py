"""`ldnmt prepare`: from raw sentence pairs to the directory that fairseq trains on."""

import logging
import shutil
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ldnmt_fairseq.annotators.annotator_list import AnnotatorList
from ldnmt_fairseq.annotators.lexical import LexicalAnnotator
from ldnmt_fairseq.artifacts.directories import (
    ORACLE_SUFFIX,
    SYSTEM_FILENAME,
    WARM_START_DIRECTORY_NAME,
    DatasetPaths,
)
from ldnmt_fairseq.artifacts.manifest import Manifest
from ldnmt_fairseq.artifacts.run_directory import RunDirectory
from ldnmt_fairseq.augmentation.base import build_training_pairs
from ldnmt_fairseq.chunks.segments import extract_aligned_segments
from ldnmt_fairseq.corpus.parallel_corpus import SentencePair
from ldnmt_fairseq.data.binarizer import TokenizedSplit, build_vocabulary, write_dataset
from ldnmt_fairseq.data.directory import ModelDirectory
from ldnmt_fairseq.data.text_processor import TextProcessor
from ldnmt_fairseq.data.vocabulary import Vocabulary
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.lexicon.aligned_corpus import AlignedCorpus
from ldnmt_fairseq.lexicon.lexicon_io import validate_and_merge_lexicons
from ldnmt_fairseq.pipeline.fingerprint import compute_fingerprint
from ldnmt_fairseq.pipeline.output_tracking import discard_outputs
from ldnmt_fairseq.pipeline.preparation_config import (
    PreparationConfig,
    create_annotators,
    open_baseline,
    validate_inputs,
)
from ldnmt_fairseq.pipeline.split_tokenization import build_training_split, tokenize_split
from ldnmt_fairseq.text.abbreviations import fit_abbreviations
from ldnmt_fairseq.text.languages.base import Word, extract_lexical_words
from ldnmt_fairseq.text.numbers.formatting import fit_number_format
from ldnmt_fairseq.text.orthography import fit_conventions
from ldnmt_fairseq.text.subword_tokenizer import SubwordTokenizer
from ldnmt_fairseq.text.truecasing import Truecaser
from ldnmt_fairseq.text.word_segmentation import segment_line, segment_lines
from ldnmt_fairseq.utils.array_types import TokenIds
from ldnmt_fairseq.utils.text_io import write_json_lines

logger = logging.getLogger(__name__)

MAX_TRAINING_LENGTH = 1023  # with EOS, fairseq's default limit
_SOURCE_LENGTH_PERCENTILE = 99.5
_SOURCE_LENGTH_MARGIN = 8

type _RawSplits = Mapping[str, list[SentencePair]]


class _SegmentedPair(NamedTuple):
    source: list[Word]
    target: list[Word]


def prepare_dataset(config: PreparationConfig, splits: _RawSplits, run_path: Path) -> None:
    """Write `run_path/data`, unless it is up to date, from `train`, `valid` and perhaps `test`."""
    run, annotators = RunDirectory(run_path), create_annotators(config)
    validate_inputs(config, splits, annotators)
    baseline = open_baseline(config)
    fingerprint = compute_fingerprint(config, splits)
    if _reuse_or_discard_data(config, run, fingerprint):
        logger.info("%s is up to date", run.data_path)
        return

    splits = {**splits, "train": splits["train"] + _generate_raw_pairs(config, splits["train"])}
    held_out = {name: _segment_pairs(pairs, annotators) for name, pairs in splits.items()}
    train = held_out.pop("train")
    _warn_of_overlap(train, held_out)
    train = _filter_pairs(train, map(all, train), "with an empty side")
    tokenizers = _fit_tokenizers(config, annotators, train, baseline)
    train, lengths = _drop_long_pairs(train, tokenizers)
    manifest = _build_manifest(config, annotators, splits["train"], lengths, fingerprint)
    truecaser = Truecaser.fit((pair.source for pair in splits["train"]), annotators.src.normalize)
    source_tokenizer, target_tokenizer = tokenizers
    text_processor = TextProcessor(
        manifest, annotators, source_tokenizer, target_tokenizer, truecaser.forms
    )
    tokenized = _annotate_and_tokenize(config, text_processor, train, held_out, splits)
    vocabularies = _build_vocabularies(config, text_processor, tokenized["train"], baseline)
    with run.get_data_output().write() as path:
        paths = DatasetPaths(path, config.src, config.tgt)
        write_dataset(paths, text_processor, vocabularies, tokenized)
        _write_run_files(config, paths, train, baseline)
    counts = ", ".join(f"{len(split.sources):,} {name}" for name, split in tokenized.items())
    logger.info("wrote %s: %s pairs", run.data_path, counts)


def _reuse_or_discard_data(config: PreparationConfig, run: RunDirectory, fingerprint: str) -> bool:
    """Return whether the run's data is complete and current. Otherwise discard stale outputs."""
    data = run.get_data_output()
    data.require_replaceable()
    if data.is_written() and Manifest.load(data.path).fingerprint == fingerprint:
        paths = DatasetPaths(data.path, config.src, config.tgt)
        has_oracle_splits = paths.get_reference_path("valid" + ORACLE_SUFFIX).exists()
        return has_oracle_splits or not config.options.oracle
    if run.has_model_or_checkpoints():
        raise InputError(
            f"{run.path} contains a run on other data or options; choose another --out"
        )
    if data.is_written():
        discard_outputs(run)
    return False


def _generate_raw_pairs(config: PreparationConfig, train: list[SentencePair]) -> list[SentencePair]:
    pairs = []
    if config.chunk_aligner is not None:
        pairs += extract_aligned_segments(config.chunk_aligner, train)
    if config.back_translation is not None:
        pairs += config.back_translation.generate_pairs()
    return pairs


def _segment_pairs(pairs: list[SentencePair], annotators: AnnotatorList) -> list[_SegmentedPair]:
    src, tgt, spec = annotators.src, annotators.tgt, annotators.input_spec
    if pairs[0].tags:
        sources = [segment_line(src, p.source, p.tags, pos=spec.requires_source_pos) for p in pairs]
    else:
        sources = segment_lines(src, (pair.source for pair in pairs), pos=spec.requires_source_pos)
    targets = segment_lines(tgt, (pair.target for pair in pairs), pos=spec.requires_target_pos)
    return list(map(_SegmentedPair, sources, targets, strict=True))


def _warn_of_overlap(
    train: list[_SegmentedPair], held_out: Mapping[str, list[_SegmentedPair]]
) -> None:
    training_sources = {tuple(extract_lexical_words(pair.source)) for pair in train} - {()}
    for name, pairs in held_out.items():
        line_numbers = [
            line_number
            for line_number, pair in enumerate(pairs, 1)
            if tuple(extract_lexical_words(pair.source)) in training_sources
        ]
        if line_numbers:
            logger.warning(
                "%d of the %d %s sources also occur in the training set, which inflates the "
                "scores; the first is line %d",
                len(line_numbers),
                len(pairs),
                name.replace("valid", "dev"),
                line_numbers[0],
            )


def _filter_pairs(
    pairs: list[_SegmentedPair], keep_mask: Iterable[bool], reason: str
) -> list[_SegmentedPair]:
    kept_pairs = list(compress(pairs, keep_mask))
    if not kept_pairs:
        raise InputError(f"nothing is left to train on after dropping pairs {reason}")
    if dropped_count := len(pairs) - len(kept_pairs):
        logger.warning("dropped %d of %d training pairs %s", dropped_count, len(pairs), reason)
    return kept_pairs


def _drop_long_pairs(
    pairs: list[_SegmentedPair], tokenizers: Sequence[SubwordTokenizer]
) -> tuple[list[_SegmentedPair], TokenIds]:
    """Return the remaining pairs, and their subword counts of shape `[pairs, 2]`."""
    sides = zip(tokenizers, zip(*pairs, strict=True), strict=True)
    lengths = np.array(
        [[len(tokenizer.tokenize_words(words)) for words in side] for tokenizer, side in sides]
    ).T
    keep_mask = lengths.max(1) <= MAX_TRAINING_LENGTH
    reason = f"with a side of over {MAX_TRAINING_LENGTH} subwords"
    return _filter_pairs(pairs, keep_mask, reason), lengths[keep_mask]


def _fit_tokenizers(
    config: PreparationConfig,
    annotators: AnnotatorList,
    train: list[_SegmentedPair],
    baseline: ModelDirectory | None,
) -> list[SubwordTokenizer]:
    if baseline is not None:
        return [baseline.text_processor.source_tokenizer, baseline.text_processor.target_tokenizer]
    if config.settings.task.whole_words:
        return [SubwordTokenizer(None), SubwordTokenizer(None)]
    sides = list(zip(*train, strict=True))
    source_size, target_size = annotators.src.vocabulary_size, annotators.tgt.vocabulary_size
    if lexical_annotator := annotators.find_annotator(LexicalAnnotator):
        word_counts = (sum(map(len, side)) for side in sides)
        source_size, target_size = lexical_annotator.compute_vocabulary_sizes(*word_counts)
    sizes = config.src_vocab_size or source_size, config.tgt_vocab_size or target_size
    return [
        SubwordTokenizer.fit(chain.from_iterable(side), size)
        for side, size in zip(sides, sizes, strict=True)
    ]


def _build_manifest(
    config: PreparationConfig,
    annotators: AnnotatorList,
    raw_train: list[SentencePair],
    lengths: TokenIds,
    fingerprint: str,
) -> Manifest:
    source_lengths, target_lengths = lengths.T
    source_length_limit = int(np.percentile(source_lengths, _SOURCE_LENGTH_PERCENTILE))
    return Manifest(
        src=config.src,
        tgt=config.tgt,
        system=config.system.name,
        preset=config.preset,
        method=config.settings.task.method,
        whole_words=config.settings.task.whole_words,
        conventions=fit_conventions(annotators.tgt, [pair.target for pair in raw_train]),
        longest_source=source_length_limit + _SOURCE_LENGTH_MARGIN,
        length_ratio=round(float(target_lengths.sum() / source_lengths.sum()), 3),
        fingerprint=fingerprint,
        abbreviations=fit_abbreviations(pair.source for pair in raw_train),
        number_format=fit_number_format(config.tgt, (pair.target for pair in raw_train)),
    )


def _annotate_and_tokenize(
    config: PreparationConfig,
    text_processor: TextProcessor,
    train: list[_SegmentedPair],
    held_out: Mapping[str, list[_SegmentedPair]],
    raw_splits: _RawSplits,
) -> dict[str, TokenizedSplit]:
    """Fit the annotators and build every split. Only the oracle splits see their references."""
    annotators, factor_names = text_processor.annotators, list(raw_splits["train"][0].tags)
    sources, targets = [pair.source for pair in train], [pair.target for pair in train]
    user_entries = validate_and_merge_lexicons(config.lexicons, config.src, sources)
    corpus = AlignedCorpus(sources, targets, user_entries)
    uses_phrases = bool(config.settings.task.get("phrase_exchange"))
    training_pairs = build_training_pairs(
        corpus, annotators, config.system.augmentations, with_alignment=uses_phrases
    )
    splits = {
        "train": build_training_split(
            text_processor, training_pairs, factor_names, with_phrase_table=uses_phrases
        )
    }
    for name, pairs in held_out.items():
        inputs = {name: [annotators.annotate_source(pair.source) for pair in pairs]}
        if config.options.oracle:
            inputs[name + ORACLE_SUFFIX] = [
                annotators.annotate_with_reference(source, corpus.decapitalize_target(target))
                for source, target in pairs
            ]
        references = [pair.target for pair in pairs]
        for split_name, annotated_sources in inputs.items():
            splits[split_name] = tokenize_split(
                text_processor, annotated_sources, references, factor_names, raw_splits[name]
            )
    return splits


def _build_vocabularies(
    config: PreparationConfig,
    text_processor: TextProcessor,
    train: TokenizedSplit,
    baseline: ModelDirectory | None,
) -> tuple[Vocabulary, Vocabulary]:
    if baseline is not None:
        source = baseline.source_vocabulary.strip_target_symbols()
        target = baseline.target_vocabulary
    else:
        sources, targets = (source.subwords for source in train.sources), train.targets
        source = build_vocabulary(text_processor.source_tokenizer, sources, config.src_vocab_size)
        target = build_vocabulary(text_processor.target_tokenizer, targets, config.tgt_vocab_size)
    if text_processor.annotators.input_spec.has_target_words:
        source = source.extend_with_target(target)
    return source, target


def _write_run_files(
    config: PreparationConfig,
    paths: DatasetPaths,
    train: list[_SegmentedPair],
    baseline: ModelDirectory | None,
) -> None:
    """Write what `ldnmt train` and `ldnmt report` need in addition to the dataset."""
    word_counts = Counter(word for pair in train for word in extract_lexical_words(pair.target))
    write_json_lines(paths.word_counts_path, word_counts.most_common())
    if config.system.is_custom:
        config.system.save(paths.path / SYSTEM_FILENAME)
    if baseline is not None:
        (warm_start_path := paths.path / WARM_START_DIRECTORY_NAME).mkdir()
        for file in (*baseline.paths.list_text_processing_files(), baseline.checkpoint_path):
            shutil.copyfile(file, warm_start_path / file.name)
