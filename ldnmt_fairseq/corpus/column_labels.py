"""Matching the column labels of a table against the two sides of a language pair."""

import re
from collections.abc import Sequence
from enum import IntEnum

from ldnmt_fairseq.text.language_tags import (
    get_english_name,
    load_language_names,
    normalize_name,
    parse_language_tag,
)
from ldnmt_fairseq.text.languages import get_language, get_primary_subtag

_MAX_LABEL_LENGTH = 60
_GENERIC_LABELS = [
    {normalize_name(label) for label in labels.split(",")}
    for labels in (
        "source,src,original,input,word,term,原文,源语言,词语,từ,từ gốc,câu gốc,câu nguồn,nguồn,"
        "mot,terme",
        "target,tgt,trg,translation,translated,output,meaning,译文,目标语言,nghĩa,bản dịch,"
        "câu dịch,câu đích,traduction,cible",
    )
]
# Words that can accompany any label, as in "Source text" or "Chinese (Simplified)".
_QUALIFIER = re.compile(
    r"\b(?:texte?|sent(?:ences?)?|segment|phrase|string|simplified|traditional|gian the|phon the)\b"
)
# Words that can accompany a language, as in "Source (zh)" or "Câu tiếng Việt".
_ROLE = re.compile(r"\b(?:source|src|original|word|term|target|tgt|translation|meaning|cau)\b")
# The codes of Indonesian and Norwegian, but more often the label of a column of row identifiers.
IDENTIFIER_LABEL = re.compile(r"(?<![a-z])(?:id|no)(?![a-z])", re.IGNORECASE)
_IDENTIFIER = re.compile(r"(?=.*\d)[!-~]+")


class LabelMatch(IntEnum):
    """How specifically a label names one side of the language pair."""

    NONE = 0
    GENERIC = 1
    LANGUAGE = 2
    EXACT_CODE = 3


class LabelMatcher:
    """Recognizes the labels for the language codes `src` and `tgt`.

    Attributes:
        codes: `src` and `tgt`.
        languages: Their language subtags, such as `zh` for `cmn_Hans`.
    """

    def __init__(self, src: str, tgt: str) -> None:
        self.codes = src, tgt
        self.languages = [
            parse_language_tag(get_primary_subtag(code)) or code for code in self.codes
        ]
        locales = ["en", "vi", "zh", "fr", *self.languages]
        if "zh" in self.languages:
            locales.append("zh_Hant")
        # Later updates take precedence: the first locale, and then the languages' aliases.
        self._languages_by_name: dict[str, str] = {}
        for locale in reversed(locales):
            self._languages_by_name.update(load_language_names(locale))
        for language in self.languages:
            for alias in get_language(language).names:
                self._languages_by_name[normalize_name(alias)] = language

    def identify_language(self, label: str) -> str | None:
        """Return the language subtag for a label such as `zh-CN`, `text_vi` or `French (CA)`."""
        if len(label) > _MAX_LABEL_LENGTH:
            return None
        bare_name = " ".join(_ROLE.sub("", remove_qualifiers(label)).split())
        # Diacritics distinguish words from codes: "vì" is not `vi`.
        language = parse_language_tag(bare_name.replace(" ", "-")) if label.isascii() else None
        if language and (language in self.languages or get_english_name(language)):
            return language
        names = normalize_name(label), bare_name, normalize_name(re.sub(r"\(.*\)", "", label))
        return next(filter(None, map(self._languages_by_name.get, names)), None)

    def match_label(self, label: str, side: int, column_cells: Sequence[str]) -> LabelMatch:
        """Match `label` against `side` (0: source, 1: target), given the cells below it."""
        if not label or len(label) > _MAX_LABEL_LENGTH:
            return LabelMatch.NONE
        if set(column_cells) == {label}:
            return LabelMatch.NONE  # A column of language codes, as in Tatoeba's exports, is data.
        is_code = label.lower().replace("-", "_") == self.codes[side].lower().replace("-", "_")
        if is_code or self.identify_language(label) == self.languages[side]:
            if IDENTIFIER_LABEL.search(label):
                return LabelMatch.GENERIC if any(map(is_text, column_cells)) else LabelMatch.NONE
            return LabelMatch.EXACT_CODE if is_code else LabelMatch.LANGUAGE
        is_generic = remove_qualifiers(label) in _GENERIC_LABELS[side]
        return LabelMatch.GENERIC if is_generic else LabelMatch.NONE


def remove_qualifiers(label: str) -> str:
    """Return the normalized `label` without words such as "text" and "simplified"."""
    return _QUALIFIER.sub("", normalize_name(label)).strip()


def is_text(cell: str) -> bool:
    """Return whether `cell` has words, as opposed to a number or an identifier such as `s12`."""
    return any(map(str.isalpha, cell)) and not _IDENTIFIER.fullmatch(cell.strip())
