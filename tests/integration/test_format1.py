"""Runs and models stored in format 1, which every release must open."""

import pytest

from ldnmt_fairseq import Translator
from tests.helpers.commands import run_command
from tests.helpers.paths import FORMAT1_DIRECTORY
from tests.helpers.pipeline import TASK_FLAGS
from tests.helpers.text import read_lines


def test_format1_run_translates():
    run_directory = FORMAT1_DIRECTORY
    expected = read_lines(run_directory / "test.vi")
    assert (
        Translator(run_directory / "model").translate(read_lines(run_directory / "test.zh"))
        == expected
    )
    path_flags = ["--path", run_directory / "model/model.pt"]
    assert (
        run_command(
            "fairseq-generate", run_directory / "data", *TASK_FLAGS, *path_flags
        ).parse_field("D")
        == expected
    )


def test_format1_term_model_follows_glossary():
    translator = Translator(FORMAT1_DIRECTORY / "term-model")
    assert translator.translate(["ka kc kd ke"]) == ["bàn nhà xe sách"]
    translator.use_glossary({"ka": "núi"})
    assert translator.translate(["ka kc kd ke"]) == ["núi nhà xe sách"]


@pytest.mark.parametrize(
    ("system", "source", "expected"),
    [
        ("best", "μα δο μο λο Xpkw με 1454", "ma do mo lo Xpkw me 1454"),
        ("gated-best", "μα δο μο λο Xpkw με 1454", "ma do mo lo Xpkw me 1454"),
        ("template", "gu no he bi fe ki", "ra pe pi ri"),
        ("similarity", "mlgdhg lfghnh dlkdnn", "pi sa ta"),
    ],
)
def test_format1_model_translates(system, source, expected):
    assert Translator(FORMAT1_DIRECTORY / f"{system}-model").translate([source]) == [expected]
