"""From annotated sentence pairs to tokenized splits, the subword tables and the phrase table."""

from array import array
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from ldnmt_fairseq.alignment.phrase_extraction import extract_phrase_pairs
from ldnmt_fairseq.annotators.annotated_source import AnnotatedSource
from ldnmt_fairseq.annotators.capabilities import SubwordPair, SupportsSubwordTable
from ldnmt_fairseq.annotators.training_pair import TrainingPair
from ldnmt_fairseq.corpus.parallel_corpus import SentencePair
from ldnmt_fairseq.data.binarizer import TokenizedSplit
from ldnmt_fairseq.data.text_processor import TextProcessor
from ldnmt_fairseq.text.languages.base import Word


def tokenize_split(
    text_processor: TextProcessor,
    sources: Sequence[AnnotatedSource],
    targets: Sequence[list[Word]],
    user_factor_names: Sequence[str],
    raw_pairs: Sequence[SentencePair] = (),
) -> TokenizedSplit:
    """Split both sides into subwords."""
    return TokenizedSplit(
        [text_processor.tokenize_source(source, user_factor_names) for source in sources],
        list(map(text_processor.target_tokenizer.tokenize_words, targets)),
        [source.hints for source in sources],
        raw_pairs,
    )


def build_training_split(
    text_processor: TextProcessor,
    pairs: Sequence[TrainingPair],
    user_factor_names: Sequence[str],
    *,
    with_phrase_table: bool,
) -> TokenizedSplit:
    """Tokenize the annotated `pairs`, and fit the annotators' subword tables on them."""
    annotators = text_processor.annotators
    sources = list(map(annotators.merge_training_edits, pairs))
    split = tokenize_split(text_processor, sources, [p.target for p in pairs], user_factor_names)
    if not (with_phrase_table or annotators.subword_tables):
        return split
    subword_pairs: list[SubwordPair] = [
        (
            list(map(text_processor.tokenize_source_word, pair.replaced_source)),
            list(map(text_processor.target_tokenizer.tokenize_word, pair.target)),
            pair.links,
        )
        for pair in pairs
    ]
    for annotator in annotators:
        if isinstance(annotator, SupportsSubwordTable):
            annotator.fit_subword_table(
                [item for item, p in zip(subword_pairs, pairs, strict=True) if not p.is_variant]
            )
    if not with_phrase_table:
        return split
    return replace(split, phrase_table=_build_phrase_table(text_processor, sources, subword_pairs))


def _build_phrase_table(
    text_processor: TextProcessor,
    sources: Sequence[AnnotatedSource],
    subword_pairs: Sequence[SubwordPair],
) -> Sequence[int]:
    """A source phrase includes the hints of its words, and never splits a hint's source words."""
    table = array("i")
    for pair_index, (source, pair) in enumerate(zip(sources, subword_pairs, strict=True)):
        source_words, target_words, _ = pair
        if source.boundaries is None:
            source_offsets = dict(enumerate(accumulate(map(len, source_words), initial=0)))
        else:
            input_words = map(text_processor.tokenize_source_word, source.words)
            offsets = list(accumulate(map(len, input_words), initial=0))
            source_offsets = {key: offsets[index] for key, index in source.boundaries.items()}
        target_offsets = list(accumulate(map(len, target_words), initial=0))
        for source_span, target_span in extract_phrase_pairs(*pair):
            start, end = source_offsets.get(source_span.start), source_offsets.get(source_span.stop)
            if start is not None and end is not None:
                target_range = target_offsets[target_span.start], target_offsets[target_span.stop]
                table.extend((pair_index, start, end, *target_range))
    return table
