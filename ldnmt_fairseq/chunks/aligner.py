"""The chunk alignment pipeline, from raw sentence pairs to pairs of character spans."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ldnmt_fairseq.alignment.word_aligner import MIN_ALIGNABLE_PAIR_COUNT, Link
from ldnmt_fairseq.chunks.chunker import (
    Chunker,
    FunctionWordChunker,
    find_punctuation_boundaries,
    merge_short_chunks,
)
from ldnmt_fairseq.chunks.crf_chunker import (
    CrfChunker,
    contains_chunker,
    get_default_chunker_directory,
)
from ldnmt_fairseq.chunks.function_words import build_function_words
from ldnmt_fairseq.chunks.match_candidates import MatchDictionary, WordMatch
from ldnmt_fairseq.chunks.match_resolver import resolve_matches
from ldnmt_fairseq.chunks.projection import WordSequence, project_chunks
from ldnmt_fairseq.chunks.tokenizer import Token, extract_word_forms, tokenize_line
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.lexicon.aligned_corpus import AlignedCorpus
from ldnmt_fairseq.lexicon.lexicon import LexiconEntry
from ldnmt_fairseq.lexicon.lexicon_io import validate_and_merge_lexicons
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.languages.base import Language, Word
from ldnmt_fairseq.text.languages.french import French
from ldnmt_fairseq.text.spans import Span
from ldnmt_fairseq.utils.parallel import map_in_parallel
from ldnmt_fairseq.utils.text_io import read_lines

logger = logging.getLogger(__name__)

# A longer sentence remains unaligned, because projection is quadratic in the worst case.
_MAX_WORD_COUNT = 1000
_ALIGNMENT_LINK_WEIGHT = 1.2
# The number of source sentences against which the lexicons are validated.
_VALIDATION_SAMPLE_SIZE = 300

type _LinkedPair = tuple[str, str, list[Link]]


class ChunkPair(NamedTuple):
    """Character offsets in the raw source and target lines."""

    source: Span
    target: Span


class ChunkAlignment(NamedTuple):
    pairs: list[ChunkPair]
    chunks: list[Span]
    """All source chunks, aligned or not."""

    @property
    def unaligned(self) -> list[Span]:
        """The source chunks that are in no pair."""
        return [
            chunk
            for chunk in self.chunks
            if not any(source.start <= chunk.start < source.end for source, _ in self.pairs)
        ]


@dataclass
class ChunkAligner:
    """Aligns the chunks of sentence pairs.

    The chunker is the CRF in `chunker_directory` if that is given. Otherwise it is the CRF in the
    default directory for French without `user_function_words`, or else `FunctionWordChunker`.
    """

    src: str = "fr"
    tgt: str = "vi"
    lexicons: dict[Path, list[LexiconEntry]] = field(default_factory=dict)
    user_function_words: frozenset[str] = frozenset()
    chunker_directory: Path | None = None

    def __post_init__(self) -> None:
        self._languages = get_language(self.src), get_language(self.tgt)
        self._function_words = build_function_words(*self._languages, self.user_function_words)
        self.chunker = self._build_chunker()

    def align_pairs(
        self,
        pairs: Sequence[tuple[str, str]],
        thresholds: Sequence[int] = (2,),
        *,
        word_alignment: bool = False,
        pair_indices: Sequence[int] | None = None,
    ) -> list[list[ChunkAlignment]]:
        """Align the chunks of raw sentence pairs.

        Args:
            pairs: The source and target lines.
            thresholds: Minimum chunk lengths in words. Each gives one alignment per pair.
            word_alignment: Also use statistical word alignment and the lexicon that it induces.
                This is implied if `lexicons` has no entries.
            pair_indices: Return only these pairs. Word alignment still trains on all `pairs`.

        Returns:
            The alignments, indexed by pair and then by threshold.
        """
        entries = self._merge_lexicons(pairs) if pairs else []
        links: list[list[Link]] = [[] for _ in pairs]
        needs_word_alignment = word_alignment or not entries
        if needs_word_alignment and len(pairs) >= MIN_ALIGNABLE_PAIR_COUNT:
            source_language, target_language = self._languages
            corpus = AlignedCorpus(
                [_extract_words(source_language, source) for source, _ in pairs],
                [_extract_words(target_language, target) for _, target in pairs],
            )
            links, entries = corpus.links, entries + corpus.lexicon.get_attested_entries()
        elif needs_word_alignment and pairs:
            logger.warning(
                "word alignment requires at least %d pairs, got %d; add pairs or --lexicon",
                MIN_ALIGNABLE_PAIR_COUNT,
                len(pairs),
            )
        dictionary = MatchDictionary(entries, *self._languages, self._function_words)
        align_batch = partial(_align_batch, self._languages, self.chunker, dictionary, thresholds)
        linked_pairs = [
            (*pairs[index], links[index]) for index in pair_indices or range(len(pairs))
        ]
        return map_in_parallel(align_batch, linked_pairs, "aligning chunks")

    def _merge_lexicons(self, pairs: Sequence[tuple[str, str]]) -> list[LexiconEntry]:
        sample = pairs[:: len(pairs) // _VALIDATION_SAMPLE_SIZE + 1]
        sources = [_extract_words(self._languages[0], source) for source, _ in sample]
        return validate_and_merge_lexicons(self.lexicons, self.src, sources, strict=False)

    def _build_chunker(self) -> Chunker:
        is_french = isinstance(self._languages[0], French)
        if self.chunker_directory:
            if not is_french:
                raise InputError(
                    f"--chunker requires a French source, got {self.src!r}; pass --function-words"
                )
            return CrfChunker(self.chunker_directory)
        default_directory = get_default_chunker_directory()
        if is_french and not self.user_function_words and contains_chunker(default_directory):
            return CrfChunker(default_directory)
        if not self._function_words.source_words:
            raise InputError(f"no built-in function words for {self.src!r}; pass --function-words")
        return FunctionWordChunker(self._function_words.source_words)


def read_function_words(path: Path, src: str, encoding: str) -> frozenset[str]:
    """Return the case-folded words of a `--function-words` file, tokenized as language `src`."""
    language, lines = get_language(src), read_lines(path, encoding)
    words = frozenset(word for line in lines for word in extract_word_forms(language, line))
    if not words:
        raise InputError(f"--function-words {path} contains no words")
    return words


def _extract_words(language: Language, line: str) -> list[Word]:
    return [Word(form, language.has_word_spacing) for form in extract_word_forms(language, line)]


def _align_batch(
    languages: tuple[Language, Language],
    chunker: Chunker,
    dictionary: MatchDictionary,
    thresholds: Sequence[int],
    linked_pairs: Iterable[_LinkedPair],
) -> list[list[ChunkAlignment]]:
    function_words, results = dictionary.function_words.source_words, []
    for source_line, target_line, links in linked_pairs:
        source_tokens = tokenize_line(languages[0], source_line)
        target_tokens = tokenize_line(languages[1], target_line)
        source_words = [token for token in source_tokens if token.form]
        target_words = [token for token in target_tokens if token.form]
        matches = []
        if max(len(source_words), len(target_words)) <= _MAX_WORD_COUNT:
            candidates = _add_links(dictionary.find_matches(source_words, target_words), links)
            matches = resolve_matches(candidates, len(source_words), len(target_words))
        source, target = _build_word_sequence(source_tokens), _build_word_sequence(target_tokens)
        phrases, alignments = chunker.find_phrases(source_tokens), []
        for threshold in thresholds:
            chunks = merge_short_chunks(source_tokens, phrases, threshold, function_words)
            range_pairs = project_chunks(chunks, matches, source, target, dictionary)
            chunk_pairs = [
                ChunkPair(
                    _get_span(source_words, source_range), _get_span(target_words, target_range)
                )
                for source_range, target_range in range_pairs
            ]
            chunk_spans = [_get_span(source_words, chunk) for chunk in chunks]
            alignments.append(ChunkAlignment(chunk_pairs, chunk_spans))
        results.append(alignments)
    return results


def _add_links(matches: list[WordMatch], links: list[Link]) -> list[WordMatch]:
    """Add each word alignment link as a match, and add its weight to the matches it overlaps."""
    linked_ranges = {
        source_index: target_range
        for source_range, target_range in links
        for source_index in source_range
    }
    if not linked_ranges:
        return matches
    reweighted_matches = [
        match._replace(weight=match.weight + _ALIGNMENT_LINK_WEIGHT)
        if (linked_range := linked_ranges.get(match.source_index))
        and linked_range.start < match.target_end
        and match.target_start < linked_range.stop
        else match
        for match in matches
    ]
    return reweighted_matches + [
        WordMatch(_ALIGNMENT_LINK_WEIGHT, source_index, target_range.start, target_range.stop)
        for source_index, target_range in linked_ranges.items()
    ]


def _build_word_sequence(tokens: Sequence[Token]) -> WordSequence:
    forms = [token.form for token in tokens if token.form]
    return WordSequence(forms, find_punctuation_boundaries(tokens))


def _get_span(words: Sequence[Token], indices: range) -> Span:
    return Span(words[indices.start].start, words[indices.stop - 1].end)
