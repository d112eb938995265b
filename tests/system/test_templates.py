"""The template model, on synthetic tasks that require a template, and SoftPrototype."""

import json
import os
import random

import pytest

from ldnmt_fairseq import InputError, Translator
from tests.helpers.cli import call_cli, call_failing_cli
from tests.helpers.commands import run_command, run_failing_command
from tests.helpers.pipeline import (
    TASK_FLAGS,
    build_convergence_flags,
    build_size_flags,
    generate_translations,
    prepare_data,
    run_fairseq_train,
    train_run,
    translate_with_all_commands,
)
from tests.helpers.text import count_exact_matches, join_lines, read_lines, write_lines

SOURCE_WORDS = [a + b for a in "bcdfghklmn" for b in "aeiou"]
TARGET_WORDS = [a + b for a in "prst" for b in "aeiou"]


@pytest.fixture(scope="module")
def trained_run(tmp_path_factory):
    """Targets are independent of their sources, so only a template predicts them."""
    directory, rng = tmp_path_factory.mktemp("templates"), random.Random(0)
    for split, line_count in (("train", 3000), ("dev", 20), ("test", 50)):
        sources = [rng.sample(SOURCE_WORDS, 6) for _ in range(line_count)]
        targets = [" ".join(rng.sample(TARGET_WORDS, 4)) for _ in sources]
        write_lines(directory / f"{split}.xx", map(" ".join, sources))
        write_lines(directory / f"{split}.yy", targets)
    write_lines(directory / "near.xx", (" ".join([*words[:5], "zu"]) for words in sources))
    write_lines(directory / "near.yy", targets)
    prepare_data(directory, directory, "--system=template", "--blocks=none", src="xx", tgt="yy")
    train_run(directory, *build_convergence_flags(300))
    return directory


def test_template_system_follows_memory_unless_shuffled(trained_run):
    sources, targets = read_lines(trained_run / "test.xx"), read_lines(trained_run / "test.yy")
    translator = Translator(trained_run / "model", precision="fp32")
    assert count_exact_matches(translator.translate(sources), targets) == 0
    translator.use_memory(zip(read_lines(trained_run / "near.xx"), targets[::-1], strict=True))
    assert count_exact_matches(translator.translate(sources), targets) == 0
    translator.use_memory(trained_run / "near")
    hypotheses = translator.translate(sources)
    assert count_exact_matches(hypotheses, targets) >= 45
    assert (
        translate_with_all_commands(trained_run, sources, f"--memory={trained_run}/near")
        == hypotheses
    )


def test_template_system_accepts_empty_and_oversized_templates(trained_run, tmp_path):
    sources, targets = read_lines(trained_run / "test.xx"), read_lines(trained_run / "test.yy")
    templates = [*targets[:40], "", " ", "pa", "Ω <unk> " * 600, *targets[44:]]
    template_path = write_lines(tmp_path / "templates", templates)
    hypotheses = translate_with_all_commands(trained_run, sources, f"--templates={template_path}")
    assert count_exact_matches(hypotheses, targets) >= 40
    assert hypotheses == Translator(trained_run / "model", precision="fp32").translate(
        sources, templates=templates
    )
    flags = [*TASK_FLAGS, "--path", trained_run / "model/model.pt", "--precision=fp32"]
    flags += [f"--templates={template_path}"]
    result = run_command("fairseq-generate", trained_run / "data", *flags, "--fairseq-search")
    assert result.parse_field("D") == hypotheses

    write_lines(template_path, templates[:49])
    for command in (
        ["ldnmt", "translate", trained_run / "model", f"--templates={template_path}"],
        ["fairseq-generate", trained_run / "data", *flags],
    ):
        message = run_failing_command(*command, stdin=join_lines(sources))
        assert "has 50 lines" in message
        assert "templates has 49" in message


def test_explain_reports_template_and_fuzzy_match_score(trained_run):
    source, target = read_lines(trained_run / "test.xx")[0], read_lines(trained_run / "test.yy")[0]
    command = ["translate", trained_run / "model", f"--memory={trained_run}/near", "--explain"]
    matched, *unmatched = map(
        json.loads, call_cli(*command, stdin=join_lines([source, "", "xyz"])).stdout.splitlines()
    )
    (hint,) = matched["hints"]
    assert (hint["src"], hint["tgt"]) == (read_lines(trained_run / "near.xx")[:1], [target])
    assert hint["closeness"] == 0.833
    assert unmatched[0] == {"translation": "", "hints": []}
    assert unmatched[1]["hints"] == []


def test_retrieval_uses_sentences_unless_whole_line_matches(trained_run):
    sources = [line.capitalize() + " xxxxx." for line in read_lines(trained_run / "test.xx")[:2]]
    targets = read_lines(trained_run / "test.yy")
    translator = Translator(trained_run / "model", memory=dict(zip(sources, targets, strict=False)))
    line = " ".join(sources)
    assert translator.translate([line]) == [" ".join(translator.translate(sources))]
    assert [hint.tgt for hint in translator.explain([line])[0].hints] == [[t] for t in targets[:2]]
    translator.use_memory({line: targets[2]})
    assert translator.translate([line])[0].count(targets[2]) == 1


@pytest.mark.parametrize(("shuffled", "expected"), [(False, range(90, 101)), (True, range(45))])
def test_template_factors_are_learned_unless_shuffled(tmp_path, shuffled, expected):
    rng = random.Random(0)
    for split, line_count in (("train", 2000), ("valid", 20), ("test", 100)):
        rows = [(rng.sample(TARGET_WORDS[:8], 4), rng.randrange(4)) for _ in range(line_count)]
        write_lines(tmp_path / f"{split}.xx", (" ".join(["ka", *words]) for words, _ in rows))
        write_lines(
            tmp_path / f"{split}.yy", (words[selected_index] for words, selected_index in rows)
        )
        if shuffled:
            rng.shuffle(rows)
        factor_prefix = tmp_path / f"data/{split}.xx-yy.xx"
        write_lines(factor_prefix.with_suffix(".xx.second.tags"), ["_ t t t t"] * line_count)
        factor_lines = (
            " ".join("_N"[index == selected_index] for index in range(-1, 4))
            for _, selected_index in rows
        )
        write_lines(factor_prefix.with_suffix(".xx.pos.tags"), factor_lines)
    prefixes = [f"--{split}pref={tmp_path / split}" for split in ("train", "valid", "test")]
    data_directory = tmp_path / "data"
    run_command(
        "fairseq-preprocess", "-s", "xx", "-t", "yy", *prefixes, "--destdir", data_directory
    )
    flags = [*build_convergence_flags(150), "--fusion=gate", "--share-encoders"]
    run_fairseq_train(data_directory, tmp_path, *flags, arch="template_transformer")
    hypotheses = generate_translations(data_directory, tmp_path / "checkpoint_last.pt")
    assert count_exact_matches(hypotheses, read_lines(tmp_path / "test.yy")) in expected


@pytest.fixture(scope="module", params=["template", "soft-prototype"])
def finetuned_run(sample_corpus, sample_model, request, tmp_path_factory):
    run_directory = tmp_path_factory.mktemp("finetuned")
    prepare_data(
        sample_corpus, run_directory, f"--system={request.param}", f"--start-from={sample_model}"
    )
    train_run(run_directory, "--max-update=30", "--max-tokens=768", "--warmup-updates=10")
    return run_directory


def test_warm_started_model_translates_alone_and_in_ensemble(
    sample_corpus, sample_model, finetuned_run
):
    sources, targets = read_lines(sample_corpus / "test.zh"), read_lines(sample_corpus / "test.vi")
    assert count_exact_matches(translate_with_all_commands(finetuned_run, sources), targets) > 70
    data_directory, baseline_path = finetuned_run / "data", sample_model / "model.pt"
    expected = Translator(sample_model, precision="fp32").translate(sources)
    assert generate_translations(data_directory, baseline_path, "--precision=fp32") == expected
    ensemble_path = f"{baseline_path}{os.pathsep}{finetuned_run}/model/model.pt"
    hypotheses = generate_translations(data_directory, ensemble_path, "--precision=fp32")
    assert count_exact_matches(hypotheses, targets) > 80


def test_template_options_reject_incompatible_model_or_data(
    sample_data, sample_model, trained_run, tmp_path
):
    with pytest.raises(InputError, match="train --system template"):
        Translator(sample_model, memory={"他": "anh"})
    with pytest.raises(InputError, match="no sentence with a translation"):
        Translator(
            trained_run / "model", memory=write_lines(tmp_path / "untranslated.tsv", ["ba be\t"])
        )
    corpus_flags = [
        f"--train={trained_run}/dev",
        f"--dev={trained_run}/dev",
        f"--out={tmp_path}",
        "--system=template",
    ]
    assert "--blocks none" in call_failing_cli("prepare", "--src=xx", "--tgt=yy", *corpus_flags)
    training_flags = [
        *TASK_FLAGS,
        *build_size_flags(8, 1),
        "--max-tokens=99",
        "--optimizer=adam",
        f"--save-dir={tmp_path}",
    ]
    for data_directory, arch, message in (
        (trained_run / "data", "tagged", "would ignore the data's auxiliary sequence"),
        (sample_data, "template", "which the data lacks"),
        (sample_data, "prototype", "--system soft-prototype"),
    ):
        assert message in run_failing_command(
            "fairseq-train", data_directory, *training_flags, f"--arch={arch}_transformer"
        )
