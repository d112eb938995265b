"""The vocabularies of subwords and of source factors."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import compress
from pathlib import Path

import numpy as np
import regex
from fairseq.data import Dictionary
from torch import Tensor

from ldnmt_fairseq.artifacts.integrity import require_stored_file
from ldnmt_fairseq.text.factors import NO_TAG
from ldnmt_fairseq.text.subword_tokenizer import SPACE_MARKER, TARGET_PREFIX
from ldnmt_fairseq.utils.array_types import TokenIds
from ldnmt_fairseq.utils.text_io import read_lines, write_lines

BOS, PAD, EOS, UNK = range(4)  # the same in every fairseq dictionary

LATIN_SUBWORD = regex.compile(rf"{SPACE_MARKER}?(\p{{Latin}}+)")
# Of the training tokens. A Latin-script language has a far higher fraction.
_MAX_FOREIGN_LATIN_FRACTION = 0.25


class Vocabulary(Dictionary):
    """A fairseq dictionary that can print source tensors.

    A source vocabulary may end with all symbols of the target vocabulary, in its order and with
    `TARGET_PREFIX`. These represent the target-language tokens in a source.
    """

    ignores_post_processing = False
    """Whether to ignore `--post-process`, because the text processor joins the subwords."""

    def encode_subwords(self, subwords: Iterable[str]) -> TokenIds:
        """Return the id of each subword, followed by EOS."""
        token_ids = (self.indices.get(subword, UNK) for subword in subwords)
        return np.array([*token_ids, EOS], dtype=np.int64)

    @property
    def source_symbol_count(self) -> int:
        """The number of symbols that precede the target-language symbols."""
        return sum(not symbol.startswith(TARGET_PREFIX) for symbol in self.symbols)

    @cached_property
    def is_latin_script(self) -> bool:
        """Whether the training text of this vocabulary is written in Latin script."""
        latin_count = sum(compress(self.count, map(LATIN_SUBWORD.fullmatch, self.symbols)))
        return latin_count > _MAX_FOREIGN_LATIN_FRACTION * sum(self.count)

    def strip_target_symbols(self) -> Vocabulary:
        """Return a copy without the target-language symbols."""
        vocabulary = Vocabulary()
        for index in range(self.nspecial, self.source_symbol_count):
            vocabulary.add_symbol(self.symbols[index], self.count[index])
        return vocabulary

    def extend_with_target(self, target: Vocabulary) -> Vocabulary:
        """Return a copy whose target-language symbols are those of `target`."""
        vocabulary = self.strip_target_symbols()
        for symbol in target.symbols:
            vocabulary.add_symbol(TARGET_PREFIX + symbol, 0)
        return vocabulary

    def find_subword_splits(self) -> TokenIds:
        """Return `[symbols, 2]`: two ids whose concatenation is each symbol, or `PAD` if none."""
        splits = np.full((len(self), 2), PAD, dtype=np.int64)
        for index, symbol in enumerate(self.symbols[: self.source_symbol_count]):
            candidates = [
                (self.index(symbol[:offset]), self.index(symbol[offset:]))
                for offset in range(1, len(symbol))
            ]
            if candidates := [pair for pair in candidates if UNK not in pair]:
                # Unseen words are most likely to be tokenized into the most frequent constituents.
                splits[index] = max(candidates, key=lambda pair: min(self.count[i] for i in pair))
        return splits

    def string(
        self,
        tensor: Tensor,
        bpe_symbol: str | None = None,
        escape_unk: bool = False,
        extra_symbols_to_ignore: Collection[int] | None = None,
        unk_string: str | None = None,
    ) -> str:
        """As in fairseq, but skip negative ids: factors and auxiliary tokens."""
        if tensor.dim() == 2:
            return "\n".join(self.string(row, bpe_symbol, escape_unk) for row in tensor)
        return super().string(
            [index for index in tensor.tolist() if index >= 0],
            None if self.ignores_post_processing else bpe_symbol,
            escape_unk,
            extra_symbols_to_ignore,
            unk_string,
        )


class FactorVocabulary:
    """The tags of one source factor. Id 0 represents `NO_TAG` and out-of-vocabulary tags."""

    def __init__(self, tags: Iterable[str]) -> None:
        self._tags = sorted(set(tags) - {NO_TAG})
        self._ids = {tag: tag_id for tag_id, tag in enumerate(self._tags, 1)}

    @classmethod
    def load(cls, path: Path) -> FactorVocabulary:
        """Collect the whitespace-separated tags in `path`."""
        lines = read_lines(require_stored_file(path, allow_empty=True))
        return cls(tag for line in lines for tag in line.split())

    def save(self, path: Path) -> None:
        write_lines(path, self._tags)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FactorVocabulary) and self._tags == other._tags

    def __len__(self) -> int:
        return len(self._tags) + 1

    def encode_tags(self, tags: Sequence[str]) -> TokenIds:
        """Return the id of each of a sentence's `tags`, followed by 0 for EOS."""
        return np.array([*(self._ids.get(tag, 0) for tag in tags), 0], dtype=np.int64)
