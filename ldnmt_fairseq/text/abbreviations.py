"""Abbreviations whose period does not end a sentence."""

from collections import Counter
from collections.abc import Container, Iterable

import regex

# One list for all languages, since the titles of foreign names occur in any text.
_COMMON_ABBREVIATIONS = frozenset(
    (
        "Prof Rev Hon Gen Col Maj Capt Rep Gov Pres Pte Ste Mme Mlle MM"  # titles
        " TP TX TT GS PGS TS BS KS LS CN tr"  # Vietnamese
        " No Vol vol Fig fig Art chap p pp env approx av cf vs tél Tél Tel"
        " Jan Feb Aug Sept Oct Nov Dec janv févr oct nov déc"
    ).split()
)
# A letter after a digit or a degree sign is a unit: 5G, 20°C.
_LAST_WORD = regex.compile(r"(?<![\p{LC}\d°])\p{LC}+$")
# An initial, except the Vietnamese words Á and Ý, or only consonants, as in Mr and ThS.
_ABBREVIATION_SHAPE = regex.compile(r"(?![ÁÝ])\p{Lu}|[B-DF-HJ-NP-TV-XZ][b-df-hj-np-tv-xz]+[A-Z]?")
_WORD = regex.compile(r"(\p{LC}+)(\. (?=[\p{Lu}\d]))?")
_MIN_COUNT = 3
# A name or an acronym ends a sentence now and then, and has no period elsewhere.
_MIN_PERIOD_FRACTION = 0.75


def ends_with_abbreviation(text: str, fitted_abbreviations: Container[str] = ()) -> bool:
    """Return whether a period after `text` would mark an abbreviation."""
    if not (match := _LAST_WORD.search(text)):
        return False
    word = match[0]
    return (
        word in _COMMON_ABBREVIATIONS
        or word in fitted_abbreviations
        or bool(_ABBREVIATION_SHAPE.fullmatch(word))
        or text.endswith(("e.g", "i.e"))
    )


def fit_abbreviations(lines: Iterable[str]) -> list[str]:
    """Return the words of `lines` that mostly precede a period and a capital or digit."""
    total_counts, period_counts = Counter[str](), Counter[str]()
    for line in lines:
        for word, period in _WORD.findall(line):
            total_counts[word] += 1
            period_counts[word] += bool(period)
    return sorted(
        word
        for word, count in period_counts.items()
        if count >= max(_MIN_COUNT, _MIN_PERIOD_FRACTION * total_counts[word])
    )
