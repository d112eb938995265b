"""How often a pair of tags encloses the translation of the source phrase that it enclosed.

One phrase of each dev sentence is tagged. It is drawn from the phrases that the word aligner pairs
with a reference phrase which the untagged translation contains once. The translator sees no
reference.
"""

import argparse
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import regex
from sacrebleu import corpus_chrf

from ldnmt_fairseq import Translator
from ldnmt_fairseq.alignment.phrase_extraction import extract_phrase_pairs
from ldnmt_fairseq.alignment.word_aligner import Link, align_words
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.languages.base import Word, join_words
from ldnmt_fairseq.text.spans import compute_word_spans
from ldnmt_fairseq.text.subword_tokenizer import SubwordsByWord
from ldnmt_fairseq.text.word_segmentation import segment_lines
from ldnmt_fairseq.utils.text_io import read_lines

_TAG = regex.compile("</?b>")
_WORD = regex.compile(r"\w+")


class TaggedSentence(NamedTuple):
    source: str
    expected_phrase: str
    unrelated_words: set[str]
    """The reference's words that are aligned with the rest of the source."""


def build_tagged_sentences(
    source: Sequence[Word], reference: Sequence[Word], links: Sequence[Link], translation: str
) -> Iterator[TaggedSentence]:
    """Yield `source` once for each phrase whose reference phrase `translation` contains once."""

    def get_reference_text(indices: range) -> str:
        return join_words(reference[indices.start : indices.stop]).lower()

    text, spans = join_words(source), compute_word_spans(source)
    source_words: SubwordsByWord = [[word.text] for word in source]
    target_words: SubwordsByWord = [[word.text] for word in reference]
    for source_range, target_range in extract_phrase_pairs(source_words, target_words, links):
        phrase = get_reference_text(target_range)
        if len(regex.findall(rf"\b{regex.escape(phrase)}\b", translation.lower())) == 1:
            start, end = spans[source_range[0]].start, spans[source_range[-1]].end
            others = (get_reference_text(t) for s, t in links if s.start not in source_range)
            yield TaggedSentence(
                f"{text[:start]}<b>{text[start:end]}</b>{text[end:]}",
                phrase,
                set(_WORD.findall(" ".join(others))) - set(_WORD.findall(phrase)),
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a model directory")
    parser.add_argument("corpus", type=Path, help="a directory with train.* and dev.*")
    parser.add_argument("--src", default="zh")
    parser.add_argument("--tgt", default="vi")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    dev_size = len(read_lines(args.corpus / f"dev.{args.src}"))
    sources, references = (
        segment_lines(
            get_language(code),
            [*read_lines(args.corpus / f"dev.{code}"), *read_lines(args.corpus / f"train.{code}")],
        )
        for code in (args.src, args.tgt)
    )
    links = align_words(sources, references)
    translator = Translator(args.model)
    untagged = translator.translate(map(join_words, sources[:dev_size]))
    rng = random.Random(args.seed)
    sentences = {
        index: rng.choice(candidates)
        for index, example in enumerate(zip(sources, references, links, untagged, strict=False))
        if (candidates := list(build_tagged_sentences(*example)))
    }
    tagged = translator.translate(sentence.source for sentence in sentences.values())

    exact_count = correct_count = 0
    for sentence, translation in zip(sentences.values(), tagged, strict=True):
        enclosed = _TAG.split(translation.lower())[1]
        exact_count += enclosed == sentence.expected_phrase
        correct_count += sentence.expected_phrase in enclosed and not (
            sentence.unrelated_words.intersection(_WORD.findall(enclosed))
        )
    print(f"{len(tagged)} pairs of tags")
    print(f"{correct_count / len(tagged):.1%} enclose the phrase and no word aligned elsewhere")
    print(f"{exact_count / len(tagged):.1%} enclose exactly the phrase")
    reference_lines = [join_words(references[index]) for index in sentences]
    for label, translations in (
        ("untagged input", [untagged[index] for index in sentences]),
        ("tagged input", [_TAG.sub("", translation) for translation in tagged]),
    ):
        print(f"chrF of {label}: {corpus_chrf(translations, [reference_lines]).score:.2f}")


if __name__ == "__main__":
    main()
