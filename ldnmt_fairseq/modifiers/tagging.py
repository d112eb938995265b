"""The API behind `ldnmt tag`: symmetric blocks of a parallel corpus, and their statistics."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

from ldnmt_fairseq.alignment.word_aligner import MIN_ALIGNABLE_PAIR_COUNT
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.lexicon.aligned_corpus import AlignedCorpus
from ldnmt_fairseq.lexicon.lexicon import Lexicon, LexiconEntry, group_targets_by_source
from ldnmt_fairseq.lexicon.lexicon_io import read_lexicons, validate_and_merge_lexicons
from ldnmt_fairseq.modifiers.block_aligner import BlockPair, align_blocks
from ldnmt_fairseq.modifiers.block_extractor import BLOCK_KINDS, get_block_grammars
from ldnmt_fairseq.text.language_tags import validate_language_code
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.languages.base import Language, Word
from ldnmt_fairseq.text.word_segmentation import segment_lines
from ldnmt_fairseq.utils.text_io import require_same_length

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class TaggedPair:
    """A segmented, POS-tagged sentence pair and its symmetric blocks."""

    source: list[Word]
    target: list[Word]
    blocks: list[BlockPair]
    rejected: list[BlockPair]
    """Block pairs with symmetric tags that failed verification."""


def tag_pairs(
    sources: Sequence[str],
    targets: Sequence[str],
    src: str = "zh",
    tgt: str = "vi",
    *,
    verify: bool = True,
    lexicons: Iterable[str | PathLike[str]] = (),
    train: Sequence[tuple[str, str]] = (),
    tagged: bool = False,
    encoding: str = "utf-8",
) -> list[TaggedPair]:
    """Find the symmetric modifier blocks of each sentence pair.

    Args:
        sources: The source sentences.
        targets: One translation per source sentence.
        src: The source language code: Chinese or Vietnamese.
        tgt: The code of the other language.
        verify: Reject block pairs whose words do not translate each other, according to
            `lexicons` and the word alignment of all pairs.
        lexicons: Paths of bilingual lexicons.
        train: Additional raw sentence pairs for the word alignment.
        tagged: Parse `sources` and `targets` as `word/TAG` tokens instead of running the taggers.
        encoding: The text encoding of `lexicons`.

    Raises:
        InputError: The language pair is unsupported, or an input is malformed.
    """
    for code in (src, tgt):
        validate_language_code(code)
    source_language, target_language = get_language(src), get_language(tgt)
    source_grammar, target_grammar = get_block_grammars(source_language, target_language)
    require_same_length("the source", sources, "the target", targets)
    user_lexicons = read_lexicons(map(Path, lexicons), src, tgt, encoding)
    tag_lines = _parse_tagged_lines if tagged else partial(segment_lines, pos=True)
    source_sentences = tag_lines(source_language, sources)
    target_sentences = tag_lines(target_language, targets)
    lexicon = None
    if verify and sources:
        lexicon = _build_verification_lexicon(
            source_sentences + segment_lines(source_language, [source for source, _ in train]),
            target_sentences + segment_lines(target_language, [target for _, target in train]),
            user_lexicons,
            src,
        )
    tagged_pairs = []
    for source, target in zip(source_sentences, target_sentences, strict=True):
        block_pairs = align_blocks(
            source_grammar.extract_blocks(source), target_grammar.extract_blocks(target), lexicon
        )
        accepted = [pair for pair in block_pairs if pair.verified is not False]
        rejected = [pair for pair in block_pairs if pair.verified is False]
        tagged_pairs.append(TaggedPair(source, target, accepted, rejected))
    return tagged_pairs


def recognition_rates(pairs: Sequence[TaggedPair]) -> dict[str, dict[str, float | None]]:
    """Compute the paper's Table 3.

    Returns:
        For each block kind and for `any`, three percentages. `recognised` and `kept` are the
        sentence pairs that have a block before and after verification. `verified` is the block
        pairs that passed verification. A percentage is None if its denominator is 0.
    """
    rates = {}
    for kind in (*BLOCK_KINDS, "any"):
        results_by_pair = [
            [
                block_pair.verified
                for block_pair in pair.blocks + pair.rejected
                if kind in (block_pair.source.kind, "any")
            ]
            for pair in pairs
        ]
        rates[kind] = {
            "recognised": _compute_percentage([bool(results) for results in results_by_pair]),
            "verified": _compute_percentage(
                [result for results in results_by_pair for result in results if result is not None]
            ),
            "kept": _compute_percentage(
                [any(result is not False for result in results) for results in results_by_pair]
            ),
        }
    return rates


def _build_verification_lexicon(
    sources: list[list[Word]],
    targets: list[list[Word]],
    user_lexicons: dict[Path, list[LexiconEntry]],
    src: str,
) -> Lexicon | None:
    user_entries = validate_and_merge_lexicons(user_lexicons, src, sources, strict=False)
    corpus = AlignedCorpus(sources, targets, user_entries)
    if len(sources) >= MIN_ALIGNABLE_PAIR_COUNT:
        return corpus.lexicon
    if user_lexicons:
        return Lexicon(user_entries=group_targets_by_source(corpus.user_entries))
    logger.warning(
        "the blocks are NOT VERIFIED: word alignment requires at least %d pairs, got %d; "
        "pass --train or --lexicon",
        MIN_ALIGNABLE_PAIR_COUNT,
        len(sources),
    )
    return None


def _compute_percentage(outcomes: list[bool]) -> float | None:
    return 100 * sum(outcomes) / len(outcomes) if outcomes else None


def _parse_tagged_lines(language: Language, lines: Sequence[str]) -> list[list[Word]]:
    """Parse lines of `word/TAG` tokens, in which `_` separates the syllables of a word."""
    sentences = []
    for line_number, line in enumerate(lines, 1):
        words = []
        for token in language.normalize(line).split():
            text, _, tag = token.rpartition("/")
            if not (text and tag):
                raise InputError(
                    f"{language.code} text, line {line_number}: expected word/TAG, got {token!r}"
                )
            text = " ".join(text.replace("_", " ").split()) or text
            words.append(Word(text, language.has_word_spacing, tag))
        sentences.append(words)
    return sentences
