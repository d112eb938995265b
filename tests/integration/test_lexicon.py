"""`ldnmt lexicon`."""

import pytest

from ldnmt_fairseq.lexicon.lexicon_io import read_lexicon
from tests.helpers.cli import call_cli, call_failing_cli
from tests.helpers.text import write_lines


@pytest.mark.parametrize(
    ("rows", "message"),
    [(["dog\tchien", "cat\tchat"], "columns look swapped"), (["loup\twolf"], "matches nothing")],
)
def test_lexicon_and_prepare_reject_lexicon_without_matches(tmp_path, rows, message):
    corpus = write_lines(tmp_path / "corpus.tsv", ["le chien\tthe dog", "le chat\tthe cat"])
    flags = [
        "--src=fr",
        "--tgt=en",
        f"--train={corpus}",
        "--lexicon",
        write_lines(tmp_path / "l", rows),
    ]
    assert message in call_failing_cli("lexicon", *flags)
    options = [f"--dev={corpus}", "--system=term-append", f"--out={tmp_path}/run"]
    assert message in call_failing_cli("prepare", *flags, *options)


def test_lexicon_merges_induced_and_user_entries(sample_corpus, tmp_path):
    user_lexicon = write_lines(
        tmp_path / "user.csv", ["医生,thầy thuốc", "火山,núi lửa", "等于,=SUM(A1)"]
    )
    flags = ["--src=zh", "--tgt=vi", f"--train={sample_corpus}/train", f"--lexicon={user_lexicon}"]
    output = call_cli("lexicon", *flags).stdout
    rows = [line.split("\t") for line in output.splitlines()]
    best_translations = {source: target for source, target, *_ in reversed(rows)}
    expected = {
        "医生": "bác sĩ",
        "河内": "Hà Nội",
        "今天": "hôm nay",
        "火山": "núi lửa",
        "买": "mua",
    }
    assert {source: best_translations[source] for source in expected} == expected
    # Escaped, so that a spreadsheet does not evaluate it.
    assert best_translations["等于"] == "'=SUM(A1)"
    reloaded = read_lexicon(write_lines(tmp_path / "output.tsv", output.splitlines()), "zh", "vi")
    assert len(reloaded) == len(rows)
    assert {("医生", "thầy thuốc"), ("等于", "=SUM(A1)")} <= set(reloaded)


def test_lexicon_filters_by_similarity_threshold(tmp_path):
    def compute_similarities(src, tgt, rows, *flags):
        file = write_lines(tmp_path / "words.csv", rows)
        result = call_cli("lexicon", f"--src={src}", f"--tgt={tgt}", f"--lexicon={file}", *flags)
        entries = (row.split("\t") for row in result.stdout.splitlines())
        return {(source, target): float(score) for source, target, *_, score in entries}

    rows = ["โรงเรียน,ໂຮງຮຽນ", "พูด,ເວົ້າ", "ปลา,ປາ"]
    assert compute_similarities("th", "lo", rows)["พูด", "ເວົ້າ"] == 0
    assert list(compute_similarities("th", "lo", rows, "--threshold=0.8").values()) == [1, 1]
    rows = ["universiti,universitas", "kereta,mobil"]
    assert compute_similarities("ms", "id", rows, "--threshold=0.5") == {
        ("universiti", "universitas"): 0.82
    }
