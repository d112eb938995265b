"""Shortened corpora, and synthetic ones that only a specific model feature can translate."""

import random

from tests.helpers.pipeline import prepare_data
from tests.helpers.text import read_lines, write_lines

WORD_TRANSLATIONS = {
    a + b: c + d for a, c in zip("βγδλμ", "bgdlm", strict=True) for b, d in ("αa", "εe", "οo")
}
USER_LEXICON = {"βα": "ba", "ζω": "zu"}
FACTOR_NAMES = ["case", "number"]
FACTOR_FLAGS = [f"--tags={name}" for name in FACTOR_NAMES]
_WORD_FORMS = {("A", "ONE"): "la", ("A", "MANY"): "les", ("B", "ONE"): "de", ("B", "MANY"): "des"}


def copy_corpus(corpus_directory, output_directory, **line_counts):
    """Copy a corpus, keeping the first `line_counts[split]` lines of each named split.

    Short dev and test splits matter for an untrained model, which decodes to the length limit.
    """
    for path in corpus_directory.glob("*.??"):
        write_lines(output_directory / path.name, read_lines(path)[: line_counts.get(path.stem)])
    return output_directory


def generate_entity_pair(rng):
    """Return a word-for-word pair that contains a random number and a random name."""
    name = "".join(rng.sample("cfhjknpqrstvwxy", 4)).title()
    words = [
        *rng.sample(list(WORD_TRANSLATIONS), rng.randint(3, 6)),
        str(rng.randrange(10**4)),
        name,
    ]
    words = words[:1] + rng.sample(words[1:], len(words) - 1)
    return " ".join(words), " ".join(WORD_TRANSLATIONS.get(word, word) for word in words)


def prepare_entity_corpus(directory):
    """Write pairs from `generate_entity_pair`, and prepare them for `--system best`."""
    rng = random.Random(0)
    for split, line_count in (("train", 700), ("dev", 10), ("test", 50)):
        sides = zip(*(generate_entity_pair(rng) for _ in range(line_count)), strict=True)
        for language, side in zip(("xx", "yy"), sides, strict=True):
            write_lines(directory / f"{split}.{language}", side)
    lexicon = write_lines(directory / "lexicon.tsv", map("\t".join, USER_LEXICON.items()))
    sizes = ["--src-vocab-size=330", "--tgt-vocab-size=330", f"--lexicon={lexicon}"]
    prepare_data(directory, directory, "--system=best", *sizes, src="xx", tgt="yy")
    return directory


def write_factor_corpus(directory, shuffled=False):
    """Write a corpus in which two random source factors determine each target word."""
    rng = random.Random(0)
    for split, line_count in (("train", 1500), ("dev", 20), ("test", 100)):
        tags = [rng.choices(list(_WORD_FORMS), k=4) for _ in range(line_count)]
        write_lines(
            directory / f"{split}.xx",
            (" ".join(rng.choices(["ka", "mo", "tu"], k=4)) for _ in tags),
        )
        write_lines(
            directory / f"{split}.yy",
            (" ".join(_WORD_FORMS[pair] for pair in line) for line in tags),
        )
        if shuffled:
            rng.shuffle(tags)
        for column, name in enumerate(FACTOR_NAMES):
            write_lines(
                directory / f"{split}.xx.{name}",
                (" ".join(t[column] for t in line) for line in tags),
            )
    return directory


def prepare_cognate_corpus(directory, shuffled=False):
    """Prepare a corpus with no repeated source word, so only the lexicon covers the test set."""
    rng = random.Random(0)
    words = ["".join(rng.choices("bcdfghklmn", k=6)) for _ in range(2000)]
    translations = {word: rng.choice([a + b for a in "prst" for b in "aeiou"]) for word in words}
    for split, split_words in (
        ("train", words[200:]),
        ("dev", words[150:180]),
        ("test", words[:150]),
    ):
        sentences = list(zip(*[iter(split_words)] * 3, strict=True))
        write_lines(directory / f"{split}.xx", map(" ".join, sentences))
        write_lines(
            directory / f"{split}.yy",
            (" ".join(map(translations.get, sentence)) for sentence in sentences),
        )
    targets = (
        rng.sample([*translations.values()], len(translations))
        if shuffled
        else translations.values()
    )
    lexicon = write_lines(
        directory / "lexicon", map("\t".join, zip(translations, targets, strict=True))
    )
    prepare_data(
        directory, directory, "--system=similarity", f"--lexicon={lexicon}", src="xx", tgt="yy"
    )
    return directory
