"""Identifying languages by BCP 47 tag (langcodes) and by CLDR name (Babel).

Both libraries are imported on first use: a command with a supported code needs neither.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache

from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.text.languages import get_language, get_primary_subtag
from ldnmt_fairseq.text.languages.base import Language

# Common errors that CLDR cannot correct. Some are the valid code of another language.
_CODE_CORRECTIONS = {
    incorrect_code: code
    for code, incorrect_codes in {
        "zh": "ch chn chs zhs zhcn mandarin",
        "zh_TW": "tw twn cht zht zhtw",
        "zh_HK": "hk",
        "vi": "vnm viet vietnam",
        "lo": "la laos laotian",
        "th": "thailand",
        "ko": "kr",
        "ja": "jap",
        "my": "mmr myanmar",
    }.items()
    for incorrect_code in incorrect_codes.split()
}
_TAG = re.compile(r"[a-z]{2,3}(?:[-_][a-z]{4})?(?:[-_](?:[a-z]{2}|\d{3}))?", re.IGNORECASE)
# Thai and Lao put their word for "language" before a name. CLDR omits it.
_LANGUAGE_PREFIX = re.compile("^(?:ภาษา|ພາສາ)")


def normalize_name(name: str) -> str:
    """Return the words of `name` in lower case, without punctuation and Latin diacritics."""
    characters = unicodedata.normalize("NFKD", _LANGUAGE_PREFIX.sub("", name.strip()).casefold())
    return " ".join(
        "".join(
            character if unicodedata.category(character)[0] in "LMN" else " "
            for character in re.sub("[\u0300-\u036f]", "", characters)
        ).split()
    )


def parse_language_tag(tag: str) -> str | None:
    """Return the language subtag (`zh` for `cmn` or `zho_Hans`), or None if `tag` is invalid."""
    import langcodes

    if not _TAG.fullmatch(tag) or not langcodes.tag_is_valid(tag):
        return None
    return langcodes.Language.get(tag).prefer_macrolanguage().language


@cache
def load_language_names(locale: str) -> Mapping[str, str]:
    """Map the normalized name of each language in `locale` to its language subtag."""
    from babel import Locale, localedata

    if not localedata.exists(locale):
        return {}
    names = Locale.parse(locale).languages
    return {normalize_name(name): get_primary_subtag(tag) for tag, name in names.items()}


def get_english_name(code: str) -> str | None:
    """Return the English name of the language `code`, or None if CLDR does not list it."""
    from babel import Locale

    return Locale("en").languages.get(code)


def validate_language_code(code: str) -> None:
    """Reject a country code or a language name, which would disable the language's text rules.

    Private codes such as `xx` are accepted. Call this on user input only: the code of a stored
    model selects the rules that it was trained with, and must not be corrected.

    Raises:
        InputError: If `code` is a likely error. The message suggests the correct code.
    """
    if _has_text_rules(code) or (suggested_code := _suggest_code(code)) is None:
        return
    suggested_name = get_english_name(get_primary_subtag(suggested_code))
    remedy = f"use {suggested_code!r} for {suggested_name}, in file names too"
    subtag = get_primary_subtag(code)
    if name := get_english_name(subtag):
        import langcodes

        alpha3_code = langcodes.Language.get(subtag, normalize=False).to_alpha3()
        if alpha3_code != subtag:
            raise InputError(
                f"language code {code!r} is ambiguous; {remedy} ({name}: {alpha3_code!r})"
            )
    raise InputError(f"{code!r} is not a supported language code; {remedy}")


def _has_text_rules(code: str) -> bool:
    return type(get_language(code)) is not Language


def _suggest_code(code: str) -> str | None:
    subtag = get_primary_subtag(code)
    if subtag in _CODE_CORRECTIONS:
        return _CODE_CORRECTIONS[subtag]
    if language := parse_language_tag(subtag):
        # A valid code, but a bibliographic one such as `chi` selects no text rules.
        return language if _has_text_rules(language) else None
    for locale in ("en", "zh", "vi", "fr", "th", "lo"):
        names = load_language_names(locale)
        if language := names.get(normalize_name(code)):
            return language
    return load_language_names("en").get(subtag) or _find_national_language(subtag.upper())


def _find_national_language(territory: str) -> str | None:
    """Return the official language whose main territory is `territory`, such as `ja` for `JP`."""
    from babel.core import get_global
    from babel.languages import get_official_languages

    likely_tags = get_global("likely_subtags")
    for language in get_official_languages(territory, de_facto=True):
        if likely_tags.get(language, "").endswith(f"_{territory}"):
            return language
    return None
