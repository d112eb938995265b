"""The recipes of the papers, on the sample corpus."""

import re

import pytest

from tests.helpers.commands import run_recipe
from tests.helpers.corpora import copy_corpus
from tests.helpers.pipeline import build_size_flags
from tests.helpers.text import read_lines, write_lines

TINY_MODEL_FLAGS = [*build_size_flags(16, 1), "--max-tokens=512", "--lenpen-scale=1"]


@pytest.fixture(scope="module")
def working_directory(sample_corpus, tmp_path_factory):
    """Shared by the recipes, so that they train the baseline once."""
    directory = tmp_path_factory.mktemp("recipes")
    copy_corpus(sample_corpus, directory / "my corpus", train=250, dev=2, test=8)
    return directory


def test_chunk_alignment_recipe_writes_tables(working_directory):
    write_lines(working_directory / "words", ["ở đã đang"])
    write_lines(working_directory / "gold", ['{"line": 1, "links": [[[[0, 2]], [[0, 1]]]]}'])
    options = ["--direction", "vi-zh", "--systems", "segments", "--function-words", "words"]
    options += ["--gold", "gold", "--baseline-updates", 3, "--updates", 2]
    run_recipe(
        "chunk_alignment.sh",
        *options,
        "my corpus",
        "out",
        "--",
        *TINY_MODEL_FLAGS,
        cwd=working_directory,
    )
    tables = (working_directory / "out/vi-zh/chunk-alignment.txt").read_text()
    assert tables.count("paper_f  threshold") == 2
    assert tables.count("segments/test.hyp\n") == 2  # no reference of the sample has 21 words


def test_modifier_recipe_writes_tables_and_is_idempotent(working_directory):
    options = ["--direction", "vi-zh", "--systems", "modifier-ut-unverified", "--oracle"]
    options += [
        "--baseline-updates",
        3,
        "--updates",
        2,
        "my corpus",
        "out",
        "--",
        *TINY_MODEL_FLAGS,
    ]
    assert "--method modifier-ut" in run_recipe(
        "modifier_symmetry.sh", *options, cwd=working_directory
    )
    tables = (working_directory / "out/vi-zh/modifier-symmetry.txt").read_text()
    assert re.search(r"(?m)^ +[\d.]+ +[\d.]+ +[\d.]+  noun$", tables)
    assert re.search(r"ribes +bleu_p", tables)
    assert tables.count("unverified/test.oracle.hyp  (ORACLE") == 2
    assert tables.count("unverified/test.hyp\n") == 2

    modification_times = {
        file: file.stat().st_mtime_ns for file in working_directory.glob("out/*/*/**/[!.]*.*")
    }
    assert tables in run_recipe("modifier_symmetry.sh", *options, cwd=working_directory)
    assert modification_times == {file: file.stat().st_mtime_ns for file in modification_times}


def test_template_recipe_without_blocks_supports_any_direction(working_directory):
    for file in (working_directory / "my corpus").glob("*.vi"):
        write_lines(working_directory / "french" / file.name, read_lines(file))
        reversed_lines = [" ".join(reversed(line.split())) for line in read_lines(file)]
        write_lines(working_directory / "french" / file.with_suffix(".fr").name, reversed_lines)
    options = ["--direction", "fr-vi", "--systems", "template-none"]
    options += ["--baseline-updates", 1, "--updates", 1, "french", "out", "--", *TINY_MODEL_FLAGS]
    run_recipe("template.sh", *options, cwd=working_directory)
    tables = (working_directory / "out/fr-vi/template.txt").read_text()
    assert "Table 1" not in tables
    assert "template-none/test.hyp" in tables
    assert "fuzzy match score 0-0.2\n0 lines\n" in tables


def test_template_recipe_reports_by_fuzzy_match_score(working_directory):
    options = ["--direction", "vi-zh", "--systems", "template-verb"]
    options += [
        "--baseline-updates",
        3,
        "--updates",
        2,
        "my corpus",
        "out",
        "--",
        *TINY_MODEL_FLAGS,
    ]
    run_recipe("template.sh", *options, cwd=working_directory)
    tables = (working_directory / "out/vi-zh/template.txt").read_text()
    total_count, *bucket_counts = map(int, re.findall(r"(?m)^(\d+) lines$", tables))
    assert total_count == sum(bucket_counts) == 8
    assert "<small>fuzzy match score" in (working_directory / "out/vi-zh/template.html").read_text()


def test_similarity_recipe_writes_tables_and_plots(working_directory):
    options = ["--direction", "vi-zh", "--systems", "similarity", "--betas", 0.2]
    options += ["--baseline-updates", 3, "--updates", 2]
    run_recipe(
        "similarity.sh",
        *options,
        "my corpus",
        "out",
        "--",
        *TINY_MODEL_FLAGS,
        cwd=working_directory,
    )
    output_directory = working_directory / "out/vi-zh"
    assert re.search(
        r"(?m)^ +[\d.]+ +[\d.]+  0.2$", (output_directory / "similarity.txt").read_text()
    )
    plots = {plot.stem: plot.read_text() for plot in output_directory.glob("*.svg")}
    assert plots.keys() == {"order", "pairs", "corruption", "beta", "time"}
    assert ">random target<" in plots["corruption"]
    assert 'class="gate"' in (output_directory / "similarity.html").read_text()
