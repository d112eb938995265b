"""BLEU of a template model with near-copies or false matches as its memory, and retrieval time."""

import argparse
import random
import resource
import time
from pathlib import Path

from ldnmt_fairseq.alignment.substitution import select_disjoint_links, substitute_spans
from ldnmt_fairseq.alignment.word_aligner import Link
from ldnmt_fairseq.corpus.parallel_corpus import read_corpus
from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.evaluation.metrics import build_text_metrics
from ldnmt_fairseq.lexicon.aligned_corpus import AlignedCorpus
from ldnmt_fairseq.retrieval.translation_memory import TranslationMemory
from ldnmt_fairseq.text.languages import get_language
from ldnmt_fairseq.text.languages.base import Language, Word, join_words
from ldnmt_fairseq.text.word_segmentation import segment_lines
from ldnmt_fairseq.translator import Translator
from ldnmt_fairseq.utils.text_io import read_lines

_EDIT_COUNT = 3
_LARGE_MEMORY_SIZE = 200_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="a finished run of --system template")
    parser.add_argument("train", type=Path, help="its training set")
    args = parser.parse_args()
    paths = DatasetDirectory(args.run / "data").paths
    src, tgt = get_language(paths.src), get_language(paths.tgt)
    train_pairs = read_corpus(args.train, paths.src, paths.tgt)
    sources = read_lines(paths.get_raw_source_path("test"))
    references = read_lines(paths.get_reference_path("test"))
    corpus = AlignedCorpus(
        segment_lines(src, [*sources, *(pair.source for pair in train_pairs)]),
        segment_lines(tgt, [*references, *(pair.target for pair in train_pairs)]),
    )
    test_sentences, train_sentences = corpus.sources[: len(sources)], corpus.sources[len(sources) :]
    rng = random.Random(0)
    near_copies = [_build_near_copy(corpus, index, rng) for index in range(len(sources))]
    false_matches = [
        (_corrupt_sentence(words, corpus, rng), rng.choice(train_pairs).target)
        for words in test_sentences
    ]
    translator = Translator(args.run / "model")
    bleu = build_text_metrics(tgt, lowercase=True)["bleu"]
    memories = {"none": [], "ORACLE near-copies": near_copies, "false matches": false_matches}
    for name, memory in memories.items():
        translator.use_memory(memory)
        score = bleu.corpus_score(translator.translate(sources), [references]).score
        print(f"memory: {name}, BLEU {score:.2f}")
    score = bleu.corpus_score([target for _, target in near_copies], [references]).score
    print(f"the near-copies without the model, BLEU {score:.2f}")

    _time_retrieval(list(map(join_words, train_sentences)), src)
    synthetic_sources = [
        _corrupt_sentence(rng.choice(train_sentences), corpus, rng)
        for _ in range(_LARGE_MEMORY_SIZE)
    ]
    _time_retrieval(synthetic_sources, src)


def _build_near_copy(corpus: AlignedCorpus, index: int, rng: random.Random) -> tuple[str, str]:
    """Replace some aligned words of pair `index`, on both sides, with those of random pairs."""
    source_edits: list[tuple[range, list[Word]]] = []
    target_edits: list[tuple[range, list[Word]]] = []
    links: list[Link] = list(corpus.entries[index])
    for source_span, target_span in select_disjoint_links(
        rng.sample(links, len(links)), _EDIT_COUNT
    ):
        other_index = rng.randrange(len(corpus.entries))
        if other_links := list(corpus.entries[other_index]):
            source, target = rng.choice(other_links)
            source_edits.append(
                (source_span, corpus.sources[other_index][source.start : source.stop])
            )
            target_edits.append(
                (target_span, corpus.targets[other_index][target.start : target.stop])
            )
    return (
        join_words(substitute_spans(corpus.sources[index], source_edits)),
        join_words(substitute_spans(corpus.targets[index], target_edits)),
    )


def _corrupt_sentence(words: list[Word], corpus: AlignedCorpus, rng: random.Random) -> str:
    """Replace each of `words` with a random source word, with probability 2/3."""
    return join_words(
        word if rng.random() < 1 / 3 else rng.choice(rng.choice(corpus.sources) or words)
        for word in words
    )


def _time_retrieval(sources: list[str], language: Language) -> None:
    targets = list(map(str, range(len(sources))))
    start = time.perf_counter()
    TranslationMemory(sources, targets, language).find_best_matches(sources, targets)
    peak_gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    seconds = time.perf_counter() - start
    print(f"retrieval, {len(sources):,} lines: {seconds:.1f} s, peak RSS {peak_gigabytes:.1f} GB")


if __name__ == "__main__":
    main()
