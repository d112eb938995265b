"""How many amounts keep their value in a model's translation of a test set, and at what cost."""

import argparse
from pathlib import Path
from time import process_time

from benchmarks.harness import print_header, print_row
from ldnmt_fairseq import Translator
from ldnmt_fairseq.artifacts.manifest import Manifest
from ldnmt_fairseq.evaluation.amount_accuracy import count_preserved_amounts
from ldnmt_fairseq.evaluation.metrics import score_systems
from ldnmt_fairseq.evaluation.name_accuracy import count_preserved_names
from ldnmt_fairseq.protection.amounts import AmountConverter
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.utils.text_io import read_lines, write_lines


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a model directory")
    parser.add_argument("prefix", help="the test set, as PREFIX.SRC and PREFIX.TGT")
    parser.add_argument("controls", type=Path, nargs="*", help="other translations to measure")
    parser.add_argument("--output", type=Path, help="a file for the model's translation")
    args = parser.parse_args()
    manifest = Manifest.load(args.model)
    codes = manifest.src, manifest.tgt
    sources, references = (read_lines(Path(f"{args.prefix}.{code}")) for code in codes)
    translator = Translator(args.model)
    start = process_time()
    translations = translator.translate(sources)
    seconds_per_line = (process_time() - start) / len(sources)
    if args.output:
        write_lines(args.output, translations)

    outputs = {path: read_lines(path) for path in args.controls} | {args.model: translations}
    scores = score_systems(
        get_language(manifest.tgt), [references], list(outputs.values()), lowercase=True
    )
    print_header("output", "amounts", "with a scale word", "names", "word BLEU", "chrF")
    for (path, lines), score in zip(outputs.items(), scores, strict=True):
        counts = (
            count_preserved_amounts(*codes, sources, references, lines),
            count_preserved_amounts(*codes, sources, references, lines, only_scaled=True),
            count_preserved_names(sources, references, lines),
        )
        cells = (f"{preserved} of {expected}" for preserved, expected in counts)
        print_row(str(path), *cells, score["word_bleu"].value, score["chrf"].value)

    converter = AmountConverter(*codes, manifest.number_format)
    plain_lines = [line for line in sources if not converter.find_spans(line)]
    start = process_time()
    for line in plain_lines:
        converter.find_spans(line)
    overhead = (process_time() - start) / max(len(plain_lines), 1) / seconds_per_line
    print(f"\nSearching a line without amounts takes {overhead:.2%} of the mean time per line.")


if __name__ == "__main__":
    main()
