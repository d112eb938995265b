"""The result of a search, and its conversion to and from fairseq's dictionaries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import torch
from torch import Tensor

from ldnmt_fairseq.data.vocabulary import EOS
from ldnmt_fairseq.utils.array_types import TokenIds


class DecodedSentence(NamedTuple):
    """The input and the output of one search. Both end with EOS."""

    source_ids: TokenIds
    target_ids: TokenIds


@dataclass(frozen=True, slots=True)
class Hypothesis:
    token_ids: Tensor
    """Shape `[length]`, ending with EOS."""
    score: Tensor
    """The scalar that ranks hypotheses: the length-normalized sum of `token_scores`, reranked."""
    token_scores: Tensor
    """Log-probabilities after the logits processors, shape `[length]`."""
    alignment: Any = None
    """The hard or soft alignment of `--print-alignment`."""
    attention: Tensor | None = None
    """From fairseq's generator, for an unsplit line: shape `[source_length, length]`."""
    parts: tuple[DecodedSentence, ...] = ()
    """The sentences of the line that were searched, in order."""

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> Self:
        """Convert a hypothesis of fairseq's `SequenceGenerator`."""
        return cls(
            fields["tokens"],
            fields["score"],
            fields["positional_scores"],
            fields.get("alignment"),
            fields.get("attention"),
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the form that fairseq's commands read."""
        return {
            "tokens": self.token_ids,
            "score": self.score,
            "positional_scores": self.token_scores,
            "alignment": self.alignment,
            "attention": self.attention,
        }


type NBestList = list[Hypothesis]
"""The hypotheses of one source, best first."""


def sort_by_score(hypotheses: Sequence[Hypothesis]) -> NBestList:
    return sorted(hypotheses, key=lambda hypothesis: -float(hypothesis.score))


def concatenate_hypotheses(hypotheses: Sequence[Hypothesis]) -> Hypothesis:
    """Join the hypotheses of a line's consecutive segments, of which there may be none.

    The result has the mean of their scores, and one EOS with the sum of their EOS scores.
    """
    if len(hypotheses) == 1:
        return hypotheses[0]
    token_ids = [hypothesis.token_ids[:-1].cpu() for hypothesis in hypotheses]
    token_scores = [hypothesis.token_scores[:-1].cpu() for hypothesis in hypotheses]
    eos_score = sum(float(hypothesis.token_scores[-1]) for hypothesis in hypotheses)
    total_score = sum(float(hypothesis.score) for hypothesis in hypotheses)
    return Hypothesis(
        torch.cat([*token_ids, torch.tensor([EOS])]),
        torch.tensor(total_score / max(len(hypotheses), 1)),
        torch.cat([*token_scores, torch.tensor([eos_score], dtype=torch.float32)]),
        parts=tuple(part for hypothesis in hypotheses for part in hypothesis.parts),
    )
