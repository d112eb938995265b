"""The choice of surrogates, and their separation from adjacent words."""

from collections.abc import Container, Iterator, Sequence
from itertools import cycle

import regex

JOINING_CHARACTER = regex.compile(r"[\p{Latin}\p{Greek}\p{Cyrillic}\d]")
"""Two adjacent characters of this class read as one word, so a space must separate them."""


def cycle_unused_surrogates(surrogates: Sequence[str], used: Container[str]) -> Iterator[str]:
    """Cycle through the `surrogates` that are not in `used`, or through all if none is left.

    Restoration tells equal surrogates apart by order and alignment, so they may repeat.
    """
    return cycle([surrogate for surrogate in surrogates if surrogate not in used] or surrogates)
