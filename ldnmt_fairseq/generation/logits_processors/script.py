"""A penalty against hallucinated Latin-script names in a language with another script.

Translators often restore the Latin spelling of a transliterated name. A model cannot, and so
learns to replace a rare word by any Latin-script name that it knows.
"""

import torch
from torch import Tensor

from ldnmt_fairseq.data.vocabulary import LATIN_SUBWORD, Vocabulary
from ldnmt_fairseq.generation.logits_processors.base import LogitsProcessor


def map_latin_spellings(vocabulary: Vocabulary) -> Tensor | None:
    """Return an id for each symbol's lowercased Latin spelling, or 0: shape `[vocabulary]`.

    Return None if the language of `vocabulary` is written in Latin script.
    """
    if vocabulary.is_latin_script:
        return None
    matches = map(LATIN_SUBWORD.fullmatch, vocabulary.symbols)
    spelling_ids = {"": 0}
    spellings = (match[1].lower() if match else "" for match in matches)
    return torch.tensor([spelling_ids.setdefault(text, len(spelling_ids)) for text in spellings])


class LatinScriptPenalty(LogitsProcessor):
    """Penalize each Latin-script token whose spelling the source does not suggest.

    Args:
        candidate_ids: The target ids that the source suggests, shape `[batch, candidates]`.
        spelling_ids: The result of `map_latin_spellings`.
        penalty: In nats.
    """

    def __init__(self, candidate_ids: Tensor, spelling_ids: Tensor, penalty: float) -> None:
        shape = len(candidate_ids), len(spelling_ids) + 1
        spelling_penalties = torch.full(shape, penalty, device=spelling_ids.device)
        spelling_penalties[:, 0] = 0
        spelling_penalties.scatter_(1, spelling_ids[candidate_ids], 0)
        self._penalties = spelling_penalties[:, None, spelling_ids]  # [batch, 1, vocabulary]

    def process_scores(
        self, log_probs: Tensor, prefix_ids: Tensor, sentence_indices: Tensor
    ) -> Tensor:
        return log_probs.sub_(self._penalties[sentence_indices])
