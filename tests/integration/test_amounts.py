"""Amounts through stored models, and amounts in the report."""

import shutil

import msgspec
import pytest

from ldnmt_fairseq import Translator
from ldnmt_fairseq.artifacts.manifest import Manifest
from tests.helpers.cli import call_cli
from tests.helpers.paths import FORMAT1_DIRECTORY
from tests.helpers.pipeline import prepare_data
from tests.helpers.text import join_lines, read_lines

EXPECTED_AMOUNTS = {
    "9万": "90.000",
    "1万": "10.000",
    "50万": "500.000",
    "250万": "2,5 triệu",
    "1亿2000万": "120 triệu",
    "6.7": "6,7",
    "1,500": "1.500",
    "-84": "-84",
    "−12.5": "-12,5",
}


@pytest.mark.parametrize("system", ["best", "code-switch", "modifier-st", "paper"])
def test_stored_model_outputs_each_amount_once_by_value(system):
    translator = Translator(FORMAT1_DIRECTORY / "systems" / system, beam=2)
    translations = translator.translate(f"政府需要{text}吨水果。" for text in EXPECTED_AMOUNTS)
    for translation, expected in zip(translations, EXPECTED_AMOUNTS.values(), strict=True):
        assert translation.count(expected) == 1, translation


def test_translation_uses_the_number_format_of_the_training_targets(
    sample_corpus, sample_model, tmp_path
):
    corpus = shutil.copytree(sample_corpus, tmp_path / "corpus")
    pairs = {
        "zh": "他们买了{}.5吨水果和{}亿本书。",
        "vi": "Họ mua {}.5 tấn trái cây và {}0 tỉ sách.",
    }
    for code, template in pairs.items():
        lines = [template.format(n, n) for n in range(1, 9)]
        lines += read_lines(corpus / f"train.{code}")[:200]
        (corpus / f"train.{code}").write_text(join_lines(lines))
    prepare_data(corpus, tmp_path / "run")
    number_format = Manifest.load(tmp_path / "run/data").number_format
    model = shutil.copytree(sample_model, tmp_path / "model")
    msgspec.structs.replace(Manifest.load(model), number_format=number_format).save(model)
    (translation,) = Translator(model).translate(["政府需要25亿吨水果。"])
    assert "2.5 tỉ" in translation


@pytest.mark.parametrize(
    ("source", "flags"), [("1万人和250万吨", []), ("10 000 et 2,5 millions", ["--source-lang=fr"])]
)
def test_report_counts_amounts_by_value(tmp_path, source, flags):
    texts = {"src": source, "ref": "10.000 và 2,5 triệu", "hyp": "10 nghìn và 250 triệu"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text + "\n")
    files = [f"--source={tmp_path / 'src'}", f"--ref={tmp_path / 'ref'}", tmp_path / "hyp"]
    call_cli("report", "--lang=vi", *flags, *files, "--out", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "amounts preserved" in page
    assert "<td>1 of 2</td>" in page
