"""Random accented letters in copied names.

A model does not generate the letters of Müslüm if no name that it learned to copy had them.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

import regex

from ldnmt_fairseq.annotators.edits import SourceEdits
from ldnmt_fairseq.annotators.lexical import LexicalAnnotator
from ldnmt_fairseq.annotators.training_pair import TrainingPair
from ldnmt_fairseq.augmentation.base import AugmentationContext, register_augmentation
from ldnmt_fairseq.text.languages.base import Word, join_words
from ldnmt_fairseq.text.names import LATIN_WORD, find_capitalized_words

_ACCENT_PROBABILITY = 0.1
# The lowercase letters of European languages, without ligatures such as ĳ.
_ACCENTED_LETTERS = regex.findall(
    r"(?V1)[\p{Ll}--\p{dt=compat}]", "".join(map(chr, range(0xDF, 0x180)))
)


@register_augmentation("name-noise", requires=LexicalAnnotator)
def add_name_noise(
    pairs: list[TrainingPair], context: AugmentationContext
) -> Iterator[TrainingPair]:
    """Apply `add_name_accents` to every pair. No pair is added."""
    annotator_name = context.get_annotator(LexicalAnnotator).name
    for pair in pairs:
        source, target = add_name_accents(pair.replaced_source, pair.target, context.rng)
        if target == pair.target:
            yield pair
            continue
        # `pair.source` is unchanged, because other annotators refer to its character offsets.
        replacements = {i: word for i, word in enumerate(source) if word != pair.source[i]}
        edits = SourceEdits(replacements=replacements)
        yield replace(pair, target=target).replace_edits(annotator_name, edits)


def add_name_accents(
    source: Sequence[Word], target: Sequence[Word], rng: random.Random
) -> tuple[list[Word], list[Word]]:
    """Randomly replace one letter of some copyable names, in both `source` and `target`."""
    copyable_names = [
        name
        for word in source
        if word.is_target_language
        for name in find_capitalized_words(word.text)
    ]
    target_names = set(find_capitalized_words(join_words(target)))
    new_names = {
        name: _replace_random_letter(name, rng)
        for name in copyable_names
        if name.istitle() and name in target_names and rng.random() < _ACCENT_PROBABILITY
    }

    def replace_names(word: Word) -> Word:
        text = LATIN_WORD.sub(lambda match: new_names.get(match[0], match[0]), word.text)
        return word._replace(text=text)

    if not new_names:
        return list(source), list(target)
    return list(map(replace_names, source)), list(map(replace_names, target))


def _replace_random_letter(name: str, rng: random.Random) -> str:
    index = rng.randrange(len(name))
    return (name[:index] + rng.choice(_ACCENTED_LETTERS) + name[index + 1 :]).capitalize()
