"""End-to-end command times on one line, on a corpus, and on ten copies of that corpus."""

import os
import statistics
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import (
    DATA_DIRECTORY,
    PLUGIN_TASK_FLAGS,
    print_header,
    print_row,
    run_module,
)
from ldnmt_fairseq.artifacts.directories import MODEL_FILENAME
from ldnmt_fairseq.pipeline.system_config import PLUGIN_DIRECTORY, build_fairseq_flags, load_system
from ldnmt_fairseq.utils.cache import get_cache_directory
from ldnmt_fairseq.utils.text_io import read_lines, write_lines

_SCALE_FACTOR = 10
_STARTUP_ROUND_COUNT = 5
_TRANSLATE_COMMAND = "ldnmt translate"
_LANGUAGE_FLAGS = ["--src=zh", "--tgt=vi"]
_CORPUS_FILENAMES = {
    "alt": ("train.zh", "train.vi", "test.zh", "test.vi"),
    "fr-vi": ("train.fr", "train.vi"),
}


def measure_startup(work_directory: Path) -> None:
    """Print the median time of each torch-free command on a one-line input."""
    french, vietnamese = work_directory / "line.fr", work_directory / "line.vi"
    write_lines(french, ["Le chat dort dans la maison."])
    write_lines(vietnamese, ["Con mèo ngủ trong nhà."])
    write_lines(lexicon_path := work_directory / "words.tsv", ["chat\tmèo", "maison\tnhà"])
    commands: dict[str, list[object]] = {
        "--help": [],
        "sample": [work_directory / "sample"],
        "score": ["--lang=vi", f"--ref={vietnamese}", vietnamese],
        "lexicon": ["--src=fr", "--tgt=vi", f"--lexicon={lexicon_path}"],
        "chunks": ["--src=fr", "--tgt=vi", f"--lexicon={lexicon_path}", french, vietnamese],
    }
    print_header("one-line input", "seconds")
    for name, flags in commands.items():
        seconds = (
            run_module("ldnmt_fairseq", name, *flags).seconds for _ in range(_STARTUP_ROUND_COUNT)
        )
        print_row(f"`ldnmt {name}`", statistics.median(seconds))


def _replicate_corpora(directory: Path, copy_count: int) -> None:
    """Prefix each copy of a line with its index, which prevents cache hits."""
    for corpus, names in _CORPUS_FILENAMES.items():
        (directory / corpus).mkdir(parents=True)
        for name in names:
            lines = read_lines(DATA_DIRECTORY / corpus / name)
            copies = (f"{index} {line}" for index in range(copy_count) for line in lines)
            write_lines(directory / corpus / name, copies)


def _build_commands(directory: Path, model: Path) -> Iterator[tuple[str, str, list[object]]]:
    """Yield the name, module and flags of each command, in dependency order."""
    alt, french, ldnmt = directory / "alt", directory / "fr-vi", "ldnmt_fairseq"
    corpus_flags = [*_LANGUAGE_FLAGS, f"--train={alt / 'train'}"]
    input_flag = f"--input={alt / 'test.zh'}"
    yield (
        "ldnmt prepare",
        ldnmt,
        ["prepare", *corpus_flags, f"--dev={DATA_DIRECTORY}/alt/dev", f"--out={directory}"],
    )
    settings = load_system("best").compose_settings("tuned")
    settings.common.user_dir = str(PLUGIN_DIRECTORY)
    overrides = [
        "--max-update=20",
        "--disable-validation",
        "--no-save",
        f"--save-dir={directory / 'checkpoints'}",
    ]
    flags = [directory / "data", *build_fairseq_flags(settings, overrides)]
    yield "fairseq-train, 20 updates of best", "fairseq_cli.train", flags
    yield "ldnmt lexicon, after prepare", ldnmt, ["lexicon", *corpus_flags]
    yield "ldnmt tag", ldnmt, ["tag", *corpus_flags]
    flags = [
        *corpus_flags,
        f"--dev={DATA_DIRECTORY}/alt/dev",
        f"--test={alt / 'test'}",
        f"--start-from={model}",
    ]
    flags += ["--system=template", f"--out={directory / 'template'}"]
    yield "ldnmt prepare for template, after tag", ldnmt, ["prepare", *flags]
    flags = [directory / "template/data", *PLUGIN_TASK_FLAGS, f"--path={model / MODEL_FILENAME}"]
    yield "fairseq-generate", "fairseq_cli.generate", flags
    yield _TRANSLATE_COMMAND, ldnmt, ["translate", model, input_flag]
    flags = [
        model,
        *PLUGIN_TASK_FLAGS,
        f"--path={model / MODEL_FILENAME}",
        input_flag,
        "--buffer-size=2000",
    ]
    yield "fairseq-interactive", "fairseq_cli.interactive", [*flags, "--max-tokens=8000"]
    score_flags = ["--lang=vi", f"--ref={alt / 'test.vi'}", directory / f"{_TRANSLATE_COMMAND}.out"]
    yield "ldnmt score", ldnmt, ["score", *score_flags]
    yield (
        "ldnmt report",
        ldnmt,
        ["report", *score_flags, alt / "test.vi", f"--out={directory}/report.html"],
    )
    flags = ["--src=fr", "--tgt=vi", f"--lexicon={DATA_DIRECTORY}/lexicons/fvdp.fr-vi.tsv"]
    yield "ldnmt chunks", ldnmt, ["chunks", *flags, french / "train.fr", french / "train.vi"]


def _use_empty_corpus_cache(cache_directory: Path) -> None:
    """Exclude cached analyses, but keep the compiled kernels and the libraries' caches.

    Those are subdirectories, which are filled once per installation, whatever the corpus.
    """
    cache_directory.mkdir()
    for subdirectory in get_cache_directory().glob("*/"):
        (cache_directory / subdirectory.name).symlink_to(subdirectory.resolve())
    os.environ["LDNMT_CACHE"] = str(cache_directory)


def measure_scaling(model: Path, work_directory: Path) -> None:
    """Print each command's time and peak memory on the corpora and on enlarged copies."""
    directories = [work_directory / f"{copy_count} copies" for copy_count in (1, _SCALE_FACTOR)]
    for directory, copy_count in zip(directories, (1, _SCALE_FACTOR), strict=True):
        _replicate_corpora(directory, copy_count)
    _use_empty_corpus_cache(work_directory / "cache")
    print_header(
        "command", "1×, s", f"{_SCALE_FACTOR}×, s", "ratio", "1×, GB", f"{_SCALE_FACTOR}×, GB"
    )
    for commands in zip(*(_build_commands(path, model) for path in directories), strict=True):
        name = commands[0][0]
        small, large = (run_module(module, *flags) for _, module, flags in commands)
        for directory, result in zip(directories, (small, large), strict=True):
            write_lines(directory / f"{name}.out", result.log.splitlines())
        timings = small.seconds, large.seconds, large.seconds / small.seconds
        print_row(name, *timings, small.peak_gigabytes, large.peak_gigabytes)
