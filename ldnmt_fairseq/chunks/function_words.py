"""French and Vietnamese function words, for which dictionaries rarely list translations."""

from dataclasses import dataclass

from ldnmt_fairseq.text.languages.base import Language
from ldnmt_fairseq.text.languages.french import French
from ldnmt_fairseq.text.languages.vietnamese import Vietnamese

_FIRST_SINGULAR = "tôi, ta, mình, tớ, tao"
_FIRST_PLURAL = "chúng tôi, chúng ta, ta"
_SECOND_PERSON = "bạn, anh, chị, ông, bà, cô, em, cậu, mày, ngươi, các bạn, các ngươi"
_THIRD_MASCULINE = "anh ấy, anh ta, ông ấy, ông ta, cậu ấy"
_THIRD_FEMININE = "cô ấy, cô ta, chị ấy, chị ta, bà ấy, bà ta"
_THIRD_SINGULAR = f"{_THIRD_MASCULINE}, {_THIRD_FEMININE}, nó, hắn, người, anh, ông, cô, bà, ngài"
_THIRD_PLURAL = "họ, chúng, chúng nó"


def _build_possessives(pronouns: str) -> str:
    return ", ".join(f"{pronoun}, của {pronoun}" for pronoun in f"{pronouns}, mình".split(", "))


# Space-separated French words, and the comma-separated Vietnamese translations of each.
_FRENCH_TO_VIETNAMESE = {
    "je j' me m' moi": _FIRST_SINGULAR,
    "tu te t' toi vous": _SECOND_PERSON,
    "il elle lui": _THIRD_SINGULAR,
    "nous": _FIRST_PLURAL,
    "on": f"người ta, {_FIRST_PLURAL}",
    "ils elles eux": _THIRD_PLURAL,
    "mon ma mes": _build_possessives(_FIRST_SINGULAR),
    "ton ta tes votre vos": _build_possessives(_SECOND_PERSON),
    "son sa ses": _build_possessives(_THIRD_SINGULAR),
    "notre nos": _build_possessives(_FIRST_PLURAL),
    "leur leurs": _build_possessives(_THIRD_PLURAL),
    "le la l'": f"{_THIRD_MASCULINE}, {_THIRD_FEMININE}, nó",
    "les": "các, những, họ",
    "un une": "một",
    "des": "các, những, của",
    "de d' du": "của, về, từ",
    "à au aux": "ở, cho, đến, tới, vào, với, tại, lúc, để",
    "en dans": "trong, ở, vào, tại",
    "ce cet cette ces": "này, đó, ấy, nay",
    "c' ça cela ceci": "đó, đây, nó, cái đó, cái này, điều đó, điều này",
    "ne n' pas": "không, đừng, chưa, chẳng, chớ",
    "que qu'": "rằng, mà",
    "qui dont où": "mà",
    "et": "và",
    "ou": "hoặc, hay",
    "mais": "nhưng, song",
    "car parce puisque puisqu'": "vì, bởi vì, do",
    "si": "nếu",
    "quand lorsque lorsqu'": "khi, lúc",
    "comme": "như",
    "pour afin": "để, cho, vì, đối với",
    "avec": "với, cùng, bằng",
    "sur": "trên, về",
    "par": "bởi, do, bằng, qua",
    "ai as a avons avez ont avais avait avaient": "đã, có",
    "suis es est sommes êtes sont étais était étaient été sera": "là, bị, được, ở",
    "se s' y sans sous chez entre vers depuis après avant contre selon ni donc": "",
}
_VIETNAMESE_PREPOSED_WORDS = (
    "các những một mọi mỗi của cho với về từ đến tới ở tại trong trên dưới vào để vì do bởi bằng "
    "theo như khi nếu rằng mà và hoặc hay nhưng thì là đã đang sẽ sắp vừa bị không chưa đừng hãy "
    "chẳng cũng vẫn rất sự việc cuộc cái con chiếc người ngôi bản phải nên có ông bà"
)
_VIETNAMESE_POSTPOSED_WORDS = (
    "này đó ấy kia nay nào rồi nữa lại ra lên xuống được hơn nhất lắm quá vậy"
)


@dataclass(frozen=True)
class FunctionWords:
    """The function words of a language pair, as case-folded forms."""

    source_words: frozenset[str]
    translations: dict[str, list[str]]
    preposed_target_words: frozenset[str]
    """These belong to the chunk of the next word."""
    postposed_target_words: frozenset[str]
    """These belong to the chunk of the previous word."""


def build_function_words(src: Language, tgt: Language, user_words: frozenset[str]) -> FunctionWords:
    """Merge the built-in lists with `user_words`, which may be in either language."""
    is_french, is_vietnamese = isinstance(src, French), isinstance(tgt, Vietnamese)
    translations = {
        word: targets.split(", ") if targets and is_vietnamese else []
        for words, targets in (_FRENCH_TO_VIETNAMESE.items() if is_french else ())
        for word in words.split()
    }
    preposed_words, postposed_words = (
        frozenset(words.split() if is_vietnamese else ())
        for words in (_VIETNAMESE_PREPOSED_WORDS, _VIETNAMESE_POSTPOSED_WORDS)
    )
    return FunctionWords(
        user_words.union(translations), translations, preposed_words | user_words, postposed_words
    )
