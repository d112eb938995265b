"""Term accuracy of a model with and without a glossary."""

import argparse
from pathlib import Path

from ldnmt_fairseq.annotators.annotated_source import SourceAnnotation
from ldnmt_fairseq.data.directory import ModelDirectory
from ldnmt_fairseq.evaluation.hint_accuracy import count_copied_hints
from ldnmt_fairseq.lexicon.lexicon import group_targets_by_source
from ldnmt_fairseq.lexicon.lexicon_io import read_lexicon
from ldnmt_fairseq.lexicon.term_matcher import TermMatcher
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.word_segmentation import segment_lines
from ldnmt_fairseq.translator import Translator
from ldnmt_fairseq.utils.text_io import read_lines

_TERM_STRIDE = 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a term-append or code-switch model directory")
    parser.add_argument("source", type=Path, help="text to translate")
    parser.add_argument("lexicon", type=Path, help="every fifth multi-character term is used")
    args = parser.parse_args()
    paths = ModelDirectory(args.model).paths
    src, tgt = get_language(paths.src), get_language(paths.tgt)
    entries = group_targets_by_source(read_lexicon(args.lexicon, paths.src, paths.tgt))
    glossary = {term: entries[term][0] for term in sorted(entries)[::_TERM_STRIDE] if len(term) > 1}
    matcher, lines = TermMatcher(glossary, src, inside_words=True), read_lines(args.source)
    hints_by_line = {
        line: [SourceAnnotation([term], [glossary[term]]) for _, term in matches]
        for line, words in zip(lines, segment_lines(src, lines), strict=True)
        if (matches := matcher.find_terms(words))
    }
    translator = Translator(args.model)
    for label, terms in (("without", {}), ("with", glossary)):
        translator.use_glossary(terms)
        counts = count_copied_hints(
            tgt, list(hints_by_line.values()), translator.translate(hints_by_line)
        )
        print(f"{label} the glossary: {counts.copied_word_count} of {counts.word_count} terms")


if __name__ == "__main__":
    main()
