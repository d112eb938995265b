"""Step 1: chunking the source sentence, and merging chunks that are shorter than a threshold."""

from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, Protocol

from ldnmt_fairseq.chunks.tokenizer import Token

# A short phrase of these kinds is merged with the previous chunk instead of the next.
_POSTMODIFIER_KINDS = ("AP", "AdP")
_INTRAWORD_PUNCTUATION = ("-", "'")


class Phrase(NamedTuple):
    """A range of token indices, and its chunk label if the chunker assigns one."""

    start: int
    end: int
    kind: str = ""


class Chunker(Protocol):
    name: str
    identity: object
    """A JSON-serializable value that determines the output, for the data fingerprint."""

    def find_phrases(self, tokens: Sequence[Token]) -> list[Phrase]:
        """Return the non-overlapping phrases of a sentence, in order."""


class FunctionWordChunker:
    """Starts a phrase after punctuation, and at a function word that follows a content word."""

    name = "function-words"

    def __init__(self, function_words: Collection[str]) -> None:
        self._function_words = frozenset(function_words)
        self.identity: object = sorted(self._function_words)

    def find_phrases(self, tokens: Sequence[Token]) -> list[Phrase]:
        labels, follows_content_word = [], False
        for index, token in enumerate(tokens):
            is_function_word = token.form in self._function_words
            follows_word = index > 0 and bool(tokens[index - 1].form)
            starts_phrase = not follows_word or (is_function_word and follows_content_word)
            labels.append("O" if not token.form else "B-" if starts_phrase else "I-")
            follows_content_word = not is_function_word
        return decode_bio_labels(labels)


def decode_bio_labels(labels: Sequence[str]) -> list[Phrase]:
    """Convert BIO `labels` to phrases. An `I` label that continues no phrase starts one."""
    phrases: list[Phrase] = []
    for index, label in enumerate(labels):
        if label[0] == "I" and phrases and phrases[-1].end == index:
            phrases[-1] = Phrase(phrases[-1].start, index + 1, phrases[-1].kind)
        elif label[0] != "O":
            phrases.append(Phrase(index, index + 1, label[2:]))
    return phrases


def find_punctuation_boundaries(tokens: Sequence[Token]) -> list[bool]:
    """Return for each word whether punctuation precedes it, ignoring hyphens inside compounds."""
    boundaries, is_boundary = [], False
    for index, token in enumerate(tokens):
        if token.form:
            boundaries.append(is_boundary)
        is_boundary = not token.form and (is_boundary or not _is_intraword(tokens, index))
    return boundaries


def merge_short_chunks(
    tokens: Sequence[Token],
    phrases: Sequence[Phrase],
    threshold: int,
    function_words: Collection[str],
) -> list[range]:
    """Merge each short phrase with an adjacent one.

    Args:
        tokens: The source sentence.
        phrases: The chunker's output for `tokens`.
        threshold: The minimum number of words in a chunk.
        function_words: If `threshold` exceeds 1, a chunk that has only these words is merged too,
            because they often have no counterpart in the target.

    Returns:
        Ranges of word indices that partition the sentence.
    """
    words = [token for token in tokens if token.form]
    kinds_by_start = _find_phrase_starts(tokens, phrases, function_words)
    starts = [index for index in range(len(words)) if index == 0 or index in kinds_by_start]
    follows_punctuation = [*find_punctuation_boundaries(tokens), True]
    content_counts = [0, *accumulate(word.form not in function_words for word in words)]

    def is_short(chunk: range) -> bool:
        has_content_word = content_counts[chunk.stop] > content_counts[chunk.start]
        return len(chunk) < threshold or (threshold > 1 and not has_content_word)

    chunks: list[range] = []
    for start, end in pairwise([*starts, len(words)]):
        ends_clause = follows_punctuation[end] or kinds_by_start[end] == "CONJ"
        is_postmodifier = kinds_by_start.get(start) in _POSTMODIFIER_KINDS
        attaches_left = (ends_clause or is_postmodifier) and not follows_punctuation[start]
        if chunks and ((attaches_left and is_short(range(start, end))) or is_short(chunks[-1])):
            start = chunks.pop().start
        chunks.append(range(start, end))
    if len(chunks) > 1 and is_short(chunks[-1]):
        chunks[-2:] = [range(chunks[-2].start, len(words))]
    return chunks


def _find_phrase_starts(
    tokens: Sequence[Token], phrases: Sequence[Phrase], function_words: Collection[str]
) -> dict[int, str]:
    """Map the index of each phrase's first word to the phrase's kind."""
    word_indices = [0, *accumulate(bool(token.form) for token in tokens)]
    kinds_by_start = {}
    for start, end, kind in phrases:
        first_index = next((index for index in range(start, end) if tokens[index].form), None)
        if first_index and not _is_intraword(tokens, first_index - 1):
            # A noun without a determiner complements the previous word, as in avoir besoin.
            token = tokens[first_index]
            is_bare_noun = (
                kind == "NP" and token.text.islower() and token.form not in function_words
            )
            kinds_by_start[word_indices[first_index]] = "AP" if is_bare_noun else kind
    return kinds_by_start


def _is_intraword(tokens: Sequence[Token], index: int) -> bool:
    token = tokens[index]
    return (
        token.text in _INTRAWORD_PUNCTUATION
        and 0 < index < len(tokens) - 1
        and (tokens[index - 1].end, tokens[index + 1].start) == (token.start, token.end)
    )
