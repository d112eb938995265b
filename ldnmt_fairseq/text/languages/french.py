"""French: ASCII apostrophes and spaces, and elided clitics as separate words."""

from collections.abc import Iterable

import regex

from ldnmt_fairseq.text.languages.base import GRAPHEME, NUMBER_PATTERN, Language

_ELISION = r"(?i:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu)'(?=\w)"
_TOKEN = regex.compile(rf"{NUMBER_PATTERN}|{_ELISION}|\w+(?:'\w+)*|{GRAPHEME}")
_PUNCTUATION_SPACE = regex.compile(r" (?=[;:!?»%])|(?<=«) ")


class French(Language):
    conventions = {
        "curly-apostrophe": lambda text: text.replace("'", "’"),
        "no-break-space": lambda text: _PUNCTUATION_SPACE.sub("\xa0", text),
        "narrow-no-break-space": lambda text: _PUNCTUATION_SPACE.sub("\u202f", text),
    }

    def _normalize_orthography(self, text: str) -> str:
        return text.replace("’", "'")

    def _tokenize_text(self, text: str) -> Iterable[str]:
        return _TOKEN.findall(text)
