"""`ldnmt score` and `ldnmt report`, compared with sacreBLEU where it has the metric."""

import json
import random
import subprocess
import sys

import pytest
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from ldnmt_fairseq.cli.main import main
from ldnmt_fairseq.evaluation.metrics import METRIC_NAMES
from tests.helpers.cli import call_cli
from tests.helpers.text import write_lines

FIRST = ["le chat dort dans la maison", "nous avons acheté du thé vert"]
SECOND = ["un félin sommeille à la maison", "du thé vert a été acheté"]


@pytest.fixture
def run_command(tmp_path, monkeypatch, capsys):
    """Write each keyword argument to a file of that name, and return the command's output."""
    monkeypatch.chdir(tmp_path)

    def run_with_files(arguments, expected_status=0, **files):
        for name, lines in files.items():
            (tmp_path / name).write_text("".join(f"{line}\n" for line in lines))
        assert main([*arguments.split(), "--lang=fr"]) == expected_status
        return "".join(capsys.readouterr())

    return run_with_files


def test_score_uses_every_reference_in_all_metrics(run_command):
    files = {"a": FIRST, "b": SECOND, "hyp": [FIRST[0], SECOND[1]]}
    (both,) = json.loads(run_command("score hyp --ref a --ref b --json", **files))
    (single,) = json.loads(run_command("score hyp --ref b --json"))
    for name in METRIC_NAMES:
        assert single[name] < both[name] == 100
        assert "nrefs:2" in both["signatures"][name]


def test_score_with_two_references_matches_sacrebleu(run_command):
    hypotheses = ["le chat dort à la maison", "du thé vert a été bu"]
    output = run_command("score hyp --ref a --ref b --json", a=FIRST, b=SECOND, hyp=hypotheses)
    (row,) = json.loads(output)
    for name, metric in (("bleu", BLEU()), ("chrf", CHRF())):
        assert row[name] == round(metric.corpus_score(hypotheses, [FIRST, SECOND]).score, 4)


def test_report_uses_every_reference(run_command, tmp_path):
    files = {"a": FIRST, "b": SECOND, "hyp": [FIRST[0], SECOND[1]]}
    run_command("report hyp --ref a --ref b --out page.html", **files)
    page = (tmp_path / "page.html").read_text()
    assert page.count("<span>100.00") == page.count("nrefs:2") == 4
    assert all(line in page for line in FIRST + SECOND)


@pytest.mark.parametrize("command", ["score", "report --out page.html"])
def test_references_of_different_lengths_are_rejected(run_command, command):
    message = run_command(f"{command} a --ref a --ref b", 1, a=FIRST, b=SECOND[:1])
    assert "b has 1 line" in message


@pytest.mark.parametrize(
    ("hypotheses", "expected"),
    [([FIRST[0], "", FIRST[1]], 100), ([FIRST[0], "", ""], 50), ([FIRST[0], "x", FIRST[1]], 66.67)],
)
def test_ribes_skips_only_lines_that_are_empty_on_both_sides(run_command, hypotheses, expected):
    output = run_command("score hyp --ref a --json", a=[FIRST[0], "", FIRST[1]], hyp=hypotheses)
    assert round(json.loads(output)[0]["ribes"], 2) == expected


def test_score_of_an_empty_range_is_not_an_error(run_command):
    assert run_command("score a --ref a --words 21-", a=FIRST) == "0 lines\n"
    (row,) = json.loads(run_command("score a --ref a --words 21- --json"))
    assert (row["lines"], row["bleu"]) == (0, None)


def test_paired_p_value_matches_sacrebleu_approximate_randomization(run_command):
    rng, vocabulary = random.Random(0), " ".join(FIRST + SECOND).split()
    references = [" ".join(rng.choices(vocabulary, k=12)) for _ in range(60)]
    control, system = (
        [" ".join(w for w in line.split() if rng.random() < recall) for line in references]
        for recall in (0.8, 0.82)
    )
    output = run_command("score a b --ref ref --paired --json", ref=references, a=control, b=system)
    row = json.loads(output)[1]
    systems = [("control", control), ("system", system)]
    _, results = PairedTest(systems, {"": BLEU()}, [references], "ar", n_samples=4000)()
    assert 0.02 < row["bleu_p"] == pytest.approx(results["BLEU"][1].p_value, abs=0.03)
    assert row["significance_test"] == "two-sided paired approximate randomization"
    assert all(0 < row[f"{name}_p"] <= 1 for name in METRIC_NAMES)


@pytest.mark.parametrize("lowercase", [False, True])
def test_score_equals_sacrebleu_on_raw_files(tmp_path, lowercase):
    references = ["Học sinh Ωμέγα yêu hoà bình và sức khoẻ.", "Giáo viên đã mua 12,5 kg rau."]
    hypotheses = ["học sinh <unk> yêu hòa bình và sức khỏe.", "giáo viên đã mua 12,5 kg cá."]
    files = write_lines(tmp_path / "ref", references), write_lines(tmp_path / "hyp", hypotheses)
    options = ["--lang=vi", "--json", *["--lowercase"] * lowercase]
    (row,) = json.loads(call_cli("score", *options, "--ref", *files).stdout)
    flags = ["-m", "bleu", "chrf", "-b", "-w", "4", *["-lc", "--chrf-lowercase"] * lowercase]
    command = [sys.executable, "-m", "sacrebleu", tmp_path / "ref", "-i", tmp_path / "hyp", *flags]
    assert [row["bleu"], row["chrf"]] == json.loads(subprocess.check_output(command))
