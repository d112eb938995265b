"""Lossless subword tokenization: SentencePiece BPE with inline casing and byte fallback.

A space is written as `▁`. A capitalized word is `<cap>` followed by its lowercase subwords, so both
forms share embeddings. A character outside the vocabulary is encoded as its UTF-8 bytes.
"""

import io
import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import lru_cache

import sentencepiece

from ldnmt_fairseq.text.languages.base import Word

SPACE_MARKER = "▁"
CASE_MARKER = "<cap>"
TARGET_PREFIX = "<t>"
"""The prefix of a target-language subword in the source sequence."""
LITERAL_MARKER = "<0xFF>"
"""Precedes text that is decoded exactly. UTF-8 never has this byte, and no search emits it."""
_BYTE_TOKENS = {f"<0x{byte:02X}>": bytes([byte]) for byte in range(256)}
_SPECIAL_SYMBOL_COUNT = 4  # fairseq's <s>, <pad>, </s> and <unk>
# Represents <cap> during detokenization. Normalized text contains no NUL.
_CASE_SENTINEL = "\0"
_CAPITALIZED_CHARACTER = re.compile(f"{_CASE_SENTINEL}+( ?)([^{_CASE_SENTINEL}]?)")
# Literal text that would be decoded as a space, or as a symbol such as </s>, is encoded as bytes.
_RESERVED_CHARACTER = re.compile(f"({SPACE_MARKER}|<(?=.+>))")

type SubwordsByWord = list[Sequence[str]]
"""The subwords of each word of a sentence."""


class SubwordTokenizer:
    """Splits words into subwords.

    Args:
        model: A serialized SentencePiece model, or None for word-level tokens.

    Attributes:
        tokenize_word: Returns the subwords of a `Word`. Memoized.
    """

    def __init__(self, model: bytes | None) -> None:
        self.model = model
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model) if model else None
        self.tokenize_word = lru_cache(maxsize=1 << 16)(self._tokenize_word)

    @classmethod
    def fit(cls, words: Iterable[Word], vocabulary_size: int) -> SubwordTokenizer:
        """Train a BPE model on `words`.

        `vocabulary_size` is that of the fairseq dictionary, with its special symbols. It is
        increased if the alphabet and the byte tokens do not fit.
        """
        unit_counts: Counter[str] = Counter()
        for word, count in Counter(words).items():
            for _, unit in _iterate_units(word, split_syllables=True):
                unit_counts[_RESERVED_CHARACTER.sub("", unit)] += count
        min_vocabulary_size = len(set("".join(unit_counts))) + len(_BYTE_TOKENS) + 3
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=unit_counts.elements(),
            model_writer=model,
            model_type="bpe",
            # SentencePiece's <unk> is replaced by <cap> in the fairseq dictionary.
            vocab_size=max(vocabulary_size - _SPECIAL_SYMBOL_COUNT, min_vocabulary_size),
            hard_vocab_limit=False,
            # The rarest characters fall back to bytes, so that byte tokens occur in training.
            character_coverage=0.9998,
            required_chars=SPACE_MARKER,  # as bytes it would denote the literal character
            byte_fallback=True,
            split_digits=True,
            normalization_rule_name="identity",
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            max_sentence_length=1 << 20,
            bos_id=-1,
            eos_id=-1,
            minloglevel=2,
        )
        return cls(model.getvalue())

    def get_required_symbols(self) -> list[str]:
        """Return the symbols that the dictionary must contain, even if the corpus lacks them."""
        if self._processor is None:
            return [CASE_MARKER, *_BYTE_TOKENS]
        return [CASE_MARKER, *self._processor.id_to_piece(list(range(1, len(self._processor))))]

    def tokenize_words(self, words: Iterable[Word]) -> list[str]:
        """Return the concatenated subwords of `words`."""
        return [subword for word in words for subword in self.tokenize_word(word)]

    def tokenize_literal_text(self, text: str, vocabulary: Container[str]) -> list[str]:
        """Return symbols of `vocabulary` that preserve the white space and spelling of `text`."""
        subwords = [LITERAL_MARKER]
        for chunk in text.split(" "):
            is_word = chunk.isprintable() and chunk
            tokens = self.tokenize_word(Word(chunk, has_leading_space=True)) if is_word else ()
            is_known = tokens and all(token in vocabulary for token in tokens)
            subwords += tokens if is_known else encode_as_byte_tokens(f" {chunk}")
        return subwords

    def _tokenize_word(self, word: Word) -> tuple[str, ...]:
        subwords: list[str] = []
        split_syllables = self._processor is not None
        for is_capitalized, unit in _iterate_units(word, split_syllables=split_syllables):
            subwords += [CASE_MARKER] * is_capitalized
            for index, text in enumerate(_RESERVED_CHARACTER.split(unit)):
                if index % 2:  # a captured reserved character
                    subwords += encode_as_byte_tokens(text)
                elif self._processor is not None:
                    subwords += self._processor.id_to_piece(self._processor.encode(text))
                elif text:
                    subwords.append(text.replace(" ", SPACE_MARKER))
        return tuple(subwords)


def encode_as_byte_tokens(text: str) -> list[str]:
    """Return the byte fallback tokens of `text`, which every dictionary contains."""
    return [f"<0x{byte:02X}>" for byte in text.encode()]


def decode_literal_text(subwords: Sequence[str]) -> str | None:
    """Return the text of `tokenize_literal_text` that ends `subwords`, or None without one."""
    if LITERAL_MARKER not in subwords:
        return None
    return _detokenize_exactly(subwords[subwords.index(LITERAL_MARKER) + 1 :]).removeprefix(" ")


def join_subwords(subwords: Iterable[str]) -> str:
    """Detokenize `subwords` into a single line. Invalid UTF-8 byte sequences are dropped."""
    return " ".join(_detokenize_exactly(subwords).split())


def _detokenize_exactly(subwords: Iterable[str]) -> str:
    encoded_text = b"".join(
        _BYTE_TOKENS.get(token)
        or (_CASE_SENTINEL if token == CASE_MARKER else token).replace(SPACE_MARKER, " ").encode()
        for token in subwords
    )
    return _CAPITALIZED_CHARACTER.sub(
        lambda match: match[1] + match[2].upper(), encoded_text.decode(errors="ignore")
    )


def _iterate_units(word: Word, *, split_syllables: bool) -> Iterator[tuple[bool, str]]:
    """Yield whether each BPE input unit was capitalized, and its text with any leading space."""
    for index, unit in enumerate(word.text.split(" ") if split_syllables else [word.text]):
        initial, suffix = unit[0], unit[1:]
        lowercase_initial = initial.lower()
        # BBC and iPhone keep their case, and so does İ, whose lowercasing is not reversible.
        is_capitalized = (
            initial != lowercase_initial
            and len(lowercase_initial) == 1
            and lowercase_initial.upper() == initial
            and suffix == suffix.lower()
        )
        space = " " * (word.has_leading_space or index > 0)
        yield is_capitalized, space + (lowercase_initial if is_capitalized else initial) + suffix
