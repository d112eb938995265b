"""Writing tokenized splits as the files that fairseq reads."""

import io
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from fairseq.data.indexed_dataset import MMapIndexedDatasetBuilder, best_fitting_int_dtype

from ldnmt_fairseq.annotators.annotated_source import SourceAnnotation
from ldnmt_fairseq.artifacts.directories import DatasetPaths
from ldnmt_fairseq.corpus.parallel_corpus import SentencePair
from ldnmt_fairseq.data.text_processor import SubwordSequence, TextProcessor
from ldnmt_fairseq.data.vocabulary import FactorVocabulary, Vocabulary
from ldnmt_fairseq.text.subword_tokenizer import TARGET_PREFIX, SubwordTokenizer
from ldnmt_fairseq.utils.text_io import write_json_lines, write_lines


@dataclass(frozen=True)
class TokenizedSplit:
    sources: list[SubwordSequence]
    targets: list[list[str]]
    hints: Sequence[list[SourceAnnotation]]
    raw_pairs: Sequence[SentencePair] = ()
    """The unprocessed text. It is empty for the training split."""
    phrase_table: Sequence[int] | None = None
    """Five values per phrase: the pair's index, and a subword start and end on each side."""


def build_vocabulary(
    tokenizer: SubwordTokenizer, sentences: Iterable[list[str]], max_size: int | None
) -> Vocabulary:
    """Return all subwords of `tokenizer`, or the most frequent whole words up to `max_size`."""
    counts = Counter(required_symbols := dict.fromkeys(tokenizer.get_required_symbols(), 0))
    counts.update(symbol for sentence in sentences for symbol in sentence)
    vocabulary = Vocabulary()
    capacity = max_size - len(vocabulary) - len(required_symbols) if max_size else len(counts)
    for symbol, count in counts.most_common():
        if symbol in required_symbols or (capacity > 0 and not symbol.startswith(TARGET_PREFIX)):
            vocabulary.add_symbol(symbol, count)
            capacity -= symbol not in required_symbols
    return vocabulary


def write_dataset(
    paths: DatasetPaths,
    text_processor: TextProcessor,
    vocabularies: Sequence[Vocabulary],
    splits: Mapping[str, TokenizedSplit],
) -> None:
    """Write `splits`, which must include `train`, and the source and target `vocabularies`."""
    text_processor.save(paths)
    for language, vocabulary in zip((paths.src, paths.tgt), vocabularies, strict=True):
        vocabulary.save(str(paths.get_dictionary_path(language)))
    training_sources = splits["train"].sources
    for factor_name in training_sources[0].factors:
        values = (value for source in training_sources for value in source.factors[factor_name])
        FactorVocabulary(values).save(paths.get_factor_vocabulary_path(factor_name))
    for name, split in splits.items():
        sources = (source.subwords for source in split.sources)
        _write_binary(paths.get_binary_prefix(name, paths.src), sources, vocabularies[0])
        _write_binary(paths.get_binary_prefix(name, paths.tgt), split.targets, vocabularies[1])
        for factor_name in training_sources[0].factors:
            lines = (" ".join(source.factors[factor_name]) for source in split.sources)
            write_lines(paths.get_factor_path(name, factor_name), lines)
        if split.phrase_table is not None:
            # Serialize in memory, because NumPy's error would not say that the disk is full.
            np.save(content := io.BytesIO(), np.array(split.phrase_table).reshape(-1, 5))
            paths.get_phrase_table_path(name).write_bytes(content.getbuffer())
        if split.raw_pairs:
            write_lines(paths.get_raw_source_path(name), (pair.source for pair in split.raw_pairs))
            write_lines(paths.get_reference_path(name), (pair.target for pair in split.raw_pairs))
        if split.raw_pairs and text_processor.annotators.input_spec.inserts_target_words:
            records = ([hint.to_dict() for hint in hints] for hints in split.hints)
            write_json_lines(paths.get_hints_path(name), records)


def _write_binary(prefix: str, sentences: Iterable[list[str]], vocabulary: Vocabulary) -> None:
    builder = MMapIndexedDatasetBuilder(f"{prefix}.bin", best_fitting_int_dtype(len(vocabulary)))
    for subwords in sentences:
        builder.add_item(torch.from_numpy(vocabulary.encode_subwords(subwords)))
    builder.finalize(f"{prefix}.idx")
