"""How many translations keep their source's first word although the reference lacks it."""

import argparse
from pathlib import Path

from ldnmt_fairseq import Translator
from ldnmt_fairseq.text.names import LATIN_WORD
from ldnmt_fairseq.utils.text_io import read_lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a model directory")
    parser.add_argument("source", type=Path, help="Latin-script text to translate")
    parser.add_argument("reference", type=Path, help="its reference translation")
    args = parser.parse_args()
    sources, references = read_lines(args.source), read_lines(args.reference)
    translations = Translator(args.model).translate(sources)
    kept_words = [
        first_word
        for source, reference, translation in zip(sources, references, translations, strict=True)
        for first_word in LATIN_WORD.findall(source)[:1]
        if first_word in LATIN_WORD.findall(translation)
        and first_word.lower() not in LATIN_WORD.findall(reference.lower())
    ]
    print(f"{len(kept_words)} of {len(sources)} lines: {' '.join(kept_words)}")


if __name__ == "__main__":
    main()
