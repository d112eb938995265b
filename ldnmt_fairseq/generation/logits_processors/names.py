"""A penalty against invented names, which a model writes for words that it cannot translate."""

from functools import cache
from itertools import groupby

import torch
from torch import Tensor

from ldnmt_fairseq.annotators.lexical import LexicalAnnotator
from ldnmt_fairseq.data.source_tensor import ensure_factor_dimension, get_token_ids
from ldnmt_fairseq.data.vocabulary import LATIN_SUBWORD, Vocabulary
from ldnmt_fairseq.generation.logits_processors.base import LogitsProcessor, get_step
from ldnmt_fairseq.text.subword_tokenizer import CASE_MARKER, SPACE_MARKER, TARGET_PREFIX

# Tuned on the ALT dev set. Most characters occur in some name, so one alone is no evidence.
_MIN_TRANSLITERATION_LENGTH = 2
_MIN_NAME_PROBABILITY = 0.4
# Bounds on the expected number of target tokens that the subword table gives a source token.
_MAX_UNKNOWN_FERTILITY, _MIN_KNOWN_FERTILITY = 0.15, 0.8


class NameSupport:
    """Finds the target tokens that a source supports as parts of a name.

    Attributes:
        has_letters: Marks the Latin-script tokens of the target vocabulary.
        continues_word: Marks those of them without a leading space.
    """

    def __init__(self, annotator: LexicalAnnotator, source: Vocabulary, target: Vocabulary) -> None:
        self._annotator, self._source, self._target = annotator, source, target
        symbols = target.symbols
        self.case_marker_id = target.index(CASE_MARKER)
        self.has_letters = torch.tensor([bool(LATIN_SUBWORD.fullmatch(s)) for s in symbols])
        starts_word = torch.tensor([symbol.startswith(SPACE_MARKER) for symbol in symbols])
        self.continues_word = self.has_letters & ~starts_word
        self._get_translation_ids = cache(self._find_translation_ids)
        self._is_unknown = cache(self._is_unknown_token)
        self._is_name_part = cache(self._is_name_token)

    def find_unsupported_tokens(self, src_tokens: Tensor) -> Tensor:
        """Mark the letters that no source token copies or translates: `[batch, vocabulary]`.

        Only a sentence with an unknown word has any, and not if it may have a transliterated
        name, which the model has to guess.
        """
        is_unsupported = self.has_letters.repeat(len(src_tokens), 1)
        rows = get_token_ids(ensure_factor_dimension(src_tokens)).tolist()
        for mask, token_ids in zip(is_unsupported.numpy(), rows, strict=True):
            has_unknown_word = any(map(self._is_unknown, token_ids))
            if not has_unknown_word or self._has_transliterated_name(token_ids):
                mask[:] = False
            else:
                mask[[i for source in token_ids for i in self._get_translation_ids(source)]] = False
        return is_unsupported.to(src_tokens.device)

    def _has_transliterated_name(self, token_ids: list[int]) -> bool:
        runs = (run for is_name, run in groupby(token_ids, self._is_name_part) if is_name)
        texts = ("".join(self._source[token_id] for token_id in run) for run in runs)
        return any(len(text.strip(SPACE_MARKER)) >= _MIN_TRANSLITERATION_LENGTH for text in texts)

    def _find_translation_ids(self, token_id: int) -> list[int]:
        symbol = self._source[token_id]
        translations = self._annotator.subword_table.get(symbol, {})
        return list(map(self._target.index, [symbol.removeprefix(TARGET_PREFIX), *translations]))

    def _sum_translations(self, symbol: str) -> float:
        return sum(self._annotator.subword_table.get(symbol, {}).values())

    def _is_unknown_token(self, token_id: int) -> bool:
        symbol = self._source[token_id]
        return symbol.startswith("<0x") or (
            symbol.lstrip(SPACE_MARKER)[:1].isalpha()
            and self._sum_translations(symbol) < _MAX_UNKNOWN_FERTILITY
        )

    def _is_name_token(self, token_id: int) -> bool:
        symbol = self._source[token_id]
        if symbol.startswith("<") or self._sum_translations(symbol) >= _MIN_KNOWN_FERTILITY:
            return False
        name_model = self._annotator.name_model
        probability = name_model.estimate_name_probability(symbol.lstrip(SPACE_MARKER))
        return probability >= _MIN_NAME_PROBABILITY


class InventedNamePenalty(LogitsProcessor):
    """In a capitalized word, penalize each token that no source token copies or translates.

    The first token of a sentence is exempt, since its capital marks no name.

    Args:
        support: Built for the model's vocabularies.
        src_tokens: The batch.
        penalty: In nats.
    """

    def __init__(self, support: NameSupport, src_tokens: Tensor, penalty: float) -> None:
        self._is_unsupported = support.find_unsupported_tokens(src_tokens)
        self._is_active = self._is_unsupported.any(1)
        self._has_active_rows = bool(self._is_active.any())
        self._continues_word = support.continues_word.to(src_tokens.device)
        self._case_marker_id, self._penalty = support.case_marker_id, penalty

    def process_scores(
        self, log_probs: Tensor, prefix_ids: Tensor, sentence_indices: Tensor
    ) -> Tensor:
        if not self._has_active_rows or get_step(prefix_ids) < 2:
            return log_probs
        # The first three tokens of a word are checked.
        is_marker = prefix_ids[..., -3:] == self._case_marker_id
        is_checked = is_marker.any(2) & self._is_active.take(sentence_indices)[:, None]
        rows, beams = is_checked.nonzero(as_tuple=True)
        if len(rows):
            first, second, last = is_marker[rows, beams, :, None].unbind(1)
            in_word = second | first & self._continues_word[prefix_ids[rows, beams, -1:]]
            is_penalized = self._is_unsupported.index_select(0, sentence_indices[rows])
            is_penalized &= last | in_word & self._continues_word
            log_probs[rows, beams] -= is_penalized * self._penalty
        return log_probs
