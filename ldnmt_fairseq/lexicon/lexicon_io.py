"""Reading and validating user lexicons and glossaries, and formatting a lexicon as TSV."""

import logging
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from ldnmt_fairseq.corpus.parallel_corpus import validate_column_order
from ldnmt_fairseq.corpus.tabular import read_table
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.lexicon.lexicon import Lexicon, LexiconEntry
from ldnmt_fairseq.lexicon.term_matcher import TermMatcher
from ldnmt_fairseq.lexicon.transliteration import Transliterator
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.languages.base import Word
from ldnmt_fairseq.text.spans import fold_case

logger = logging.getLogger(__name__)

MAX_TERM_LENGTH = 200
# A spreadsheet would evaluate such a cell as a formula, or strip its quotation marks.
_NEEDS_ESCAPE = r"(?='*[-+=@\"])"
_SAMPLE_SENTENCE_COUNT = 5000
# The columns are swapped if the source text contains this many times more targets than sources.
_SWAPPED_MATCH_RATIO = 5


def read_lexicon(path: Path, src: str, tgt: str, encoding: str = "utf-8") -> list[LexiconEntry]:
    """Read the distinct, normalized entries of a CSV or TSV file. Other columns are ignored."""
    pairs = []
    for line_number, source, target in read_table(path, src, tgt, encoding, is_lexicon=True):
        if (length := max(len(source), len(target))) > MAX_TERM_LENGTH:
            raise InputError(
                f"{path}, line {line_number}: a term has over {MAX_TERM_LENGTH} characters "
                f"({length}); shorten it or remove the row"
            )
        pairs.append((_unescape_formula(source), _unescape_formula(target)))
    return normalize_entries(pairs, src, tgt, path)


def normalize_entries(
    pairs: Iterable[LexiconEntry], src: str, tgt: str, lexicon_name: object
) -> list[LexiconEntry]:
    """Normalize and deduplicate raw term pairs, and skip those with an empty side.

    Raises:
        InputError: If no pair remains, or the sides are swapped. The message cites `lexicon_name`.
    """
    normalize_source = cache(get_language(src).normalize)
    normalize_target = cache(get_language(tgt).normalize)
    all_pairs = [(normalize_source(source), normalize_target(target)) for source, target in pairs]
    complete_pairs = [pair for pair in all_pairs if all(pair)]
    if not complete_pairs:
        raise InputError(f"{lexicon_name} has no row with both a term and its translation")
    if skipped_count := len(all_pairs) - len(complete_pairs):
        logger.warning("%s: skipped %d rows with an empty side", lexicon_name, skipped_count)
    validate_column_order(lexicon_name, complete_pairs, src, tgt)
    return list(dict.fromkeys((fold_case(source), target) for source, target in complete_pairs))


def read_lexicons(
    paths: Iterable[Path], src: str, tgt: str, encoding: str = "utf-8"
) -> dict[Path, list[LexiconEntry]]:
    """Map each of `paths` to the result of `read_lexicon`."""
    return {path: read_lexicon(path, src, tgt, encoding) for path in paths}


def validate_and_merge_lexicons(
    lexicons: dict[Path, list[LexiconEntry]],
    src: str,
    sentences: Sequence[list[Word]],
    *,
    strict: bool = True,
) -> list[LexiconEntry]:
    """Check that each lexicon applies to the source text, and concatenate their entries.

    Args:
        lexicons: The entries of each file.
        src: The source language code.
        sentences: The segmented source text.
        strict: If false, log a warning instead of raising. A short text may contain no term of a
            valid lexicon.

    Raises:
        InputError: If a lexicon has no term in `sentences`, or its columns are swapped.
    """
    sample = sentences[:: math.ceil(len(sentences) / _SAMPLE_SENTENCE_COUNT) or 1]

    def count_matched_terms(terms: Iterable[str], corpus: Sequence[list[Word]]) -> int:
        matcher = TermMatcher(terms, get_language(src), inside_words=True)
        return len({term for words in corpus for _, term in matcher.find_terms(words)})

    for path, entries in lexicons.items():
        sources = [source for source, _ in entries]
        targets = (fold_case(target) for _, target in entries)
        match_count = count_matched_terms(sources, sample) or count_matched_terms(
            sources, sentences
        )
        if count_matched_terms(targets, sample) > _SWAPPED_MATCH_RATIO * match_count:
            message = f"{path}: the columns look swapped; put the {src} terms in the first column"
        elif not match_count:
            message = f"{path} matches nothing: none of its terms occurs in the {src} text"
        else:
            continue
        if strict:
            raise InputError(message)
        logger.warning("%s", message)
    return [entry for entries in lexicons.values() for entry in entries]


def format_lexicon(
    lexicon: Lexicon, transliterator: Transliterator, min_link_count: int, min_similarity: float
) -> Iterator[str]:
    """Yield TSV lines of source, target, probability, link count and orthographic similarity.

    `read_lexicon` accepts the output. User-supplied entries are exempt from `min_link_count`.
    """
    for source, translation in lexicon.iterate_entries():
        if not lexicon.is_reliable(source, translation, min_link_count):
            continue
        target, probability, link_count = translation
        if (similarity := transliterator.compute_similarity(source, target)) >= min_similarity:
            terms = map(_escape_formula, (source, target))
            yield "\t".join([*terms, f"{probability:.4f}", str(link_count), f"{similarity:.2f}"])


def _escape_formula(cell: str) -> str:
    return "'" + cell if re.match(_NEEDS_ESCAPE, cell) else cell


def _unescape_formula(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and re.match(_NEEDS_ESCAPE, cell) else cell
