"""Language-specific normalization and word segmentation, selected by language code."""

import functools
from collections.abc import Sequence

import regex

from ldnmt_fairseq.text.languages.base import Language, UnspacedLanguage
from ldnmt_fairseq.text.languages.chinese import Chinese
from ldnmt_fairseq.text.languages.french import French
from ldnmt_fairseq.text.languages.thai_lao import Lao, Thai
from ldnmt_fairseq.text.languages.vietnamese import Vietnamese

_CODES_BY_CLASS: dict[type[Language], tuple[str, ...]] = {
    Chinese: ("zh", "zho", "cmn"),
    Vietnamese: ("vi", "vie"),
    Thai: ("th", "tha"),
    Lao: ("lo", "lao"),
    French: ("fr", "fra"),
    UnspacedLanguage: ("ja", "jpn", "km", "khm", "my", "mya"),
}


@functools.cache
def get_language(code: str) -> Language:
    """Return the rules for a code such as `vi` or `zh_TW`, or generic ones if it is unknown."""
    subtag = get_primary_subtag(code)
    classes = (cls for cls, codes in _CODES_BY_CLASS.items() if subtag in codes)
    return next(classes, Language)(code)


def identify_language(lines: Sequence[str]) -> Language | None:
    """Return the language whose `script` occurs in most of `lines`, if there is one."""
    for cls, codes in _CODES_BY_CLASS.items():
        if cls.script and 2 * sum(bool(regex.search(cls.script, line)) for line in lines) > len(
            lines
        ):
            return get_language(codes[0])
    return None


def get_primary_subtag(code: str) -> str:
    """Return the first subtag of `code` in lower case, such as `zh` for `zh-TW` or `ZH_tw`."""
    return code.lower().replace("-", "_").partition("_")[0]
