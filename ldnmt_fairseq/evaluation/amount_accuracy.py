"""Whether the values of amounts survive translation, however they are written."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal

from ldnmt_fairseq.text.numbers.parser import Amount, get_amount_parser


def count_preserved_amounts(
    source_code: str,
    target_code: str,
    sources: Sequence[str],
    references: Sequence[str],
    hypotheses: Sequence[str],
    *,
    only_scaled: bool = False,
) -> tuple[int, int]:
    """Count the amounts whose value a source and its reference share, so `9万` matches `90.000`.

    With `only_scaled`, only the source amounts that have a scale word count.

    Returns:
        The number of those with that value in the hypothesis, and the number of all.
    """
    source_parser, target_parser = get_amount_parser(source_code), get_amount_parser(target_code)
    preserved_count = shared_count = 0
    for source, reference, hypothesis in zip(sources, references, hypotheses, strict=True):
        amounts = source_parser.find_amounts(source)
        shared = _count_values([a for a in amounts if a.scale_exponent or not only_scaled])
        shared &= _count_values(target_parser.find_numbers(reference))
        shared_count += shared.total()
        preserved_count += (shared & _count_values(target_parser.find_numbers(hypothesis))).total()
    return preserved_count, shared_count


def _count_values(amounts: Sequence[Amount]) -> Counter[Decimal]:
    return Counter(amount.value for amount in amounts)
