"""Rule-based transliteration between Thai and Lao.

The two Unicode blocks are 0x80 apart. Thai spelling is etymological, while Lao spelling is
phonemic: it writes every vowel, and has no silent letters, no r or l in clusters and eight codas.
"""

from functools import cache
from unicodedata import category

import regex

_compile_pattern = cache(regex.compile)

_BLOCK_OFFSET = 0x80
_CONSONANT = "[ก-รลว-ฮ]"
_TONE = "[่-๋]?"
# A vowel sign or a tone mark, which identifies the preceding consonant as an onset.
_SIGN = "[ะ-ู็-๋ๅ]"
_SYLLABLE = regex.compile(
    rf"""
    (?: (?P<leading_vowel>[เ-ไ]) (?P<onset>(?&any_onset))
        (?P<vowel> ี{_TONE}ย | ื{_TONE}อ | [ิี็]?{_TONE}(?:าะ?|อะ?|ะ)? )
        (?P<coda> (?<![ะา]|[ใไ]..?.?) (?&any_coda) )?
    |   (?P<onset>(?&any_onset))
        (?P<vowel> ั{_TONE}ว | [็ื]{_TONE}อ(?!{_SIGN}) | [ั-ู็]{_TONE}
                 | {_TONE} (?: [ะาำ] | รร | อ(?!{_SIGN}) | ว(?={_CONSONANT}(?!{_SIGN})) )? )
        (?P<coda> (?<![ะำ]) (?&any_coda) )?
    )
    (?(DEFINE)
        (?P<any_onset> [กขค]ว(?!{_CONSONANT}?$) | [กขคตปพผบฟด][รล] | [จซทศส]ร(?={_SIGN})
                     | ห[งญนมยรลว] | อย(?={_TONE}[าู]) | {_CONSONANT} )
        (?P<any_coda> {_CONSONANT} (?! {_SIGN} | อ(?!{_SIGN}) | รร | (?<![ั็].){_CONSONANT}$
                                    | (?<=[กขคตปพ])[รล]{_SIGN} | (?<=ห)[งญนมยรลว] ) )
    )
    """,
    regex.VERBOSE,
)
_THAI_PREPROCESSING_RULES = {
    f"(?:[ทต](?=ร์)|(?<=ก)ษ(?=ณ์))?{_CONSONANT}[ิุ]?์|(?<=[ัิีุู][กตทชจป]|เพช)ร$|(?<=าต|เหต|ัต)[ิุ]$": "",
    "(?<=[กตทปพ])ฤ": "ิ",
    "ก็(?![่-๋อ])(?<!เก็|แก็)": "กอ",
}
# Lao vowel spellings, keyed by the Thai vowel signs before and after the onset.
_CLOSED_SYLLABLE_VOWELS = {"เา": "ົา", "ัว": "ົว", "เิ": "ี", "เอ": "ี"}
_OPEN_SYLLABLE_VOWELS = _CLOSED_SYLLABLE_VOWELS | {"อ": "ໍ", "ือ": "ื"}


def _parse_mapping(rules: str) -> dict[int, str]:
    """Parse space-separated rules for `str.translate`: `ab>c` maps both a and b to c."""
    pairs = (rule.split(">") for rule in rules.split())
    return {ord(letter): replacement for letters, replacement in pairs for letter in letters}


_THAI_CODE_POINTS = range(ord("ก"), ord("ํ") + 1)
# Replacements, in Thai script, for the letters that Lao has dropped or merged.
_ONSET_MERGERS = _parse_mapping(
    "ฃ>ข ฅฆ>ค ฉศษ>ส ซฌ>ช ญ>ย ฎ>ด ฏ>ต ฐ>ถ ฑฒธ>ท ณ>น ภ>พ ฬร>ล ฤ>ลิ ฦ>ลึ ๅ>า ็>ั ฺ๎> ฿>บาด"
)
_CODA_MERGERS = _parse_mapping("ขฃคฅฆ>ก จฉชซฌฎฏฐฑฒตถทธศษส>ด ญณรลฬ>น ปผฝพฟภ>บ")
_TO_LAO = {code: chr(code + _BLOCK_OFFSET) for code in _THAI_CODE_POINTS}
_TO_LAO |= _parse_mapping("ย>ຍ ๏๚๛>.")
_TO_LAO |= {ord("๐") + digit: str(digit) for digit in range(10)}
_LAO_SPELLING_RULES = {"ຫນ": "ໜ", "ຫມ": "ໝ", "ຫລ": "ຫຼ", "ອຍ(?=[່-໋]?[າູ])": "ຢ"}

_THAI_SPELLING_RULES = {
    "ເ(..?)ົ([່-໋]?)າ": r"ເ\1\2າ",
    "(?<!ເ)([ກ-ຮໜໝ]ຼ?)([່-໋]?)ຽ": r"ເ\1ີ\2ຍ",
    "ົ(?=[່-໋]?ວ)": "ັ",
    "(?<=[ເແ]..?)ັ": "็",
    "ໍ([່-໋]?)": r"\1ອ",
}
_TO_THAI = {code + _BLOCK_OFFSET: chr(code) for code in _THAI_CODE_POINTS}
_TO_THAI |= _parse_mapping("ຍຢຽໟ>ย ຼ>ล ຮ>ร ົ໎> ໜ>หน ໝ>หม ໞ>ก")
_TO_THAI |= {ord("໐") + digit: str(digit) for digit in range(10)}

# Neutralizes the distinctions that vary most between Thai and Lao, and among Lao writers.
_PHONETIC_KEY_MAPPING = _parse_mapping("່້໊໋໌ົັະ> ີ>ິ ູ>ຸ ື>ຶ ຣຮຼ>ລ ໃ>ໄ ໜ>ນ ໝ>ມ ຢ>ຍ ໍ>ອ ຳ>ມ")
_SILENT_TONE_LETTER = regex.compile("ຫ(?=[ງຍລວ])")


def transliterate_thai_to_lao(word: str) -> str:
    """Return the Lao spelling of the pronunciation of the Thai `word`."""
    phonemic_word = _SYLLABLE.sub(
        _apply_lao_spelling, _apply_rules(word, _THAI_PREPROCESSING_RULES)
    )
    return _apply_rules(
        phonemic_word.translate(_ONSET_MERGERS).translate(_TO_LAO), _LAO_SPELLING_RULES
    )


def transliterate_lao_to_thai(word: str) -> str:
    """Return the phonemic Thai spelling of `word`. Etymological spellings need a dictionary."""
    return _apply_rules(word, _THAI_SPELLING_RULES).translate(_TO_THAI)


def compute_phonetic_key(word: str) -> str:
    """Return the Lao `word` without tones, vowel length and short vowels."""
    return _SILENT_TONE_LETTER.sub("", word.translate(_PHONETIC_KEY_MAPPING))


def _apply_rules(word: str, rules: dict[str, str]) -> str:
    for pattern, replacement in rules.items():
        word = _compile_pattern(pattern).sub(replacement, word)
    return word


def _apply_lao_spelling(syllable: regex.Match[str]) -> str:
    """Apply Lao spelling to a Thai syllable. Letters that both scripts have remain in Thai."""
    group_names = "leading_vowel", "onset", "vowel", "coda"
    leading_vowel, onset, signs, coda = (syllable[name] or "" for name in group_names)
    if onset[1:] in ("ร", "ล") and onset[0] != "ห":
        if not (leading_vowel or signs or coda):  # นคร ends in a syllable, not a cluster
            return onset[0] + ("อน" if onset[1] == "ร" else "ົน")
        onset = "ซ" if onset == "ทร" else onset[0]
    tone = "".join(sign for sign in signs if "่" <= sign <= "๋")
    vowel = signs.replace(tone, "")
    if vowel == "รร":
        vowel, coda = ("ำ", "") if coda == "ม" else ("ั", coda or "น")
    elif leading_vowel + vowel == "เีย" and coda:
        leading_vowel, vowel = "", "ຽ"
    elif not leading_vowel + vowel:
        vowel = "ົ" if coda else "ะ" * (syllable.end() < len(syllable.string))
    else:
        lao_vowels = _CLOSED_SYLLABLE_VOWELS if coda else _OPEN_SYLLABLE_VOWELS
        vowel = lao_vowels.get(leading_vowel + vowel, vowel)
    combining_vowel = vowel[:1] if vowel and category(vowel[0]) == "Mn" else ""
    rime = combining_vowel + tone + vowel[len(combining_vowel) :] + coda.translate(_CODA_MERGERS)
    return leading_vowel + onset + rime
