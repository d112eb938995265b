"""How many Latin-script names a translation preserves."""

from collections.abc import Sequence

from ldnmt_fairseq.text.names import find_entities


def count_preserved_names(
    sources: Sequence[str], references: Sequence[str], hypotheses: Sequence[str]
) -> tuple[int, int]:
    """Count the names that occur in both a source and its reference.

    Returns:
        The number of them that also occur in the hypothesis, and their total number.
    """
    preserved_count = shared_count = 0
    for source, reference, hypothesis in zip(sources, references, hypotheses, strict=True):
        names = set(filter(str.isalpha, find_entities(source) & find_entities(reference)))
        preserved_count += len(names & find_entities(hypothesis))
        shared_count += len(names)
    return preserved_count, shared_count
