"""Converting between simplified and traditional Chinese, where OpenCC alone is wrong."""

from collections.abc import Iterator
from functools import cache, partial

import opencc
import regex

from ldnmt_fairseq.text.languages.chinese_dictionary import load_pos_dictionary, load_tokenizer

# Traditional forms that simplified text has too, in another sense: 看著 is 看着, but 著名 stays.
_SHARED_FORMS = dict(zip("乾著藉瞭徵夥", "干着借了征伙", strict=True))
_SHARED_FORM = regex.compile(f"([{''.join(_SHARED_FORMS)}])")
# The rarer entries of jieba's dictionary include misspellings in the other script.
_MIN_WORD_FREQUENCY = 10
# As surnames these keep their form. OpenCC reads them as 範, 餘, 於 and so on.
_SURNAMES = "范朴岳余于郁涂游"
# These begin few words that are not names, so a name needs no title after it.
_DISTINCTIVE_SURNAMES = "范朴岳"
_TITLE = regex.compile("先生|女士|小姐|太太|夫人|教授|博士|老师|医生|律师|经理|主任|同学")
_CLAUSE_WITH_SURNAME = regex.compile(
    rf"(?<!\p{{Han}})(?=\p{{Han}}*[{_SURNAMES}])\p{{Han}}{{1,500}}"
)


def convert_to_simplified(text: str) -> str:
    """Convert traditional characters, and leave simplified text unchanged."""
    parts = _SHARED_FORM.split(text)
    parts[::2] = map(_load_converter("t2s").convert, parts[::2])
    if len(parts) == 1:
        return parts[0]
    # Each legacy character set covers one script.
    traditional_margin = len(text.encode("big5", "ignore")) - len(text.encode("gb2312", "ignore"))
    for index in range(1, len(parts), 2) if traditional_margin >= 0 else ():
        before, form, after = parts[index - 1][-1:], parts[index], parts[index + 1][:1]
        forms = [form, _SHARED_FORMS[form]]
        # The first form wins if neither makes a word. Inside a clause, 著 is then the particle.
        if traditional_margin > 0 or (form == "著" and after.isalpha()):
            forms.reverse()
        parts[index] = max(forms, key=partial(_get_word_frequency, before=before, after=after))
    return "".join(parts)


def convert_to_traditional(text: str) -> str:
    """Convert simplified text to Taiwan's everyday forms, such as 台北 and 范先生."""
    characters = list(_load_converter("s2tw").convert(text).replace("臺", "台"))
    for index in _find_surnames(text):
        characters[index] = text[index]
    return "".join(characters)


@cache
def _load_converter(direction: str) -> opencc.OpenCC:
    return opencc.OpenCC(direction)


def _get_word_frequency(character: str, before: str, after: str) -> int:
    """Return the frequency of the most frequent word that `character` makes with a neighbour."""
    words = (word for word in (before + character, character + after) if len(word) == 2)
    frequency = max((load_tokenizer().FREQ.get(word, 0) for word in words), default=0)
    return frequency if frequency >= _MIN_WORD_FREQUENCY else 0


def _find_surnames(text: str) -> Iterator[int]:
    for clause in _CLAUSE_WITH_SURNAME.finditer(text):
        for word, start, end in load_tokenizer().tokenize(clause[0]):
            if word[0] not in _SURNAMES:
                continue
            # jieba's name tag is unreliable on words of two characters, such as 范畴.
            tag = load_pos_dictionary().get(word)
            may_be_name = tag is None or len(word) == 1 or (len(word) > 2 and tag.startswith("nr"))
            has_title = _TITLE.match(clause[0], end) or _TITLE.search(word)
            if may_be_name and (has_title or (word[0] in _DISTINCTIVE_SURNAMES and len(word) > 1)):
                yield clause.start() + start
