import json
import shutil

import pytest

from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.evaluation.html_report import EvaluationSet
from ldnmt_fairseq.pipeline.report_inputs import collect_report_inputs
from ldnmt_fairseq.text.languages import get_language
from tests.helpers.paths import FIXTURE_DIRECTORY
from tests.helpers.text import read_lines, write_lines


@pytest.mark.parametrize(
    ("points", "expected_scores"),
    [
        (
            [{"subset": "valid", "bleu": 10}, {"subset": "valid_oracle", "bleu": 30}],
            {False: [10], True: [30]},
        ),
        ([{"bleu": 30}], {False: [], True: [30]}),  # 0.6.0 kept only the last subset, unnamed
    ],
)
def test_report_inputs_assign_oracle_curve_only_to_oracle_system(tmp_path, points, expected_scores):
    run_directory = tmp_path / "run"
    shutil.copytree(FIXTURE_DIRECTORY / "format1/outputs/modifier-st", run_directory)
    record = {"flags": ["--valid-subset", "valid,valid_oracle"], "checkpoints": []}
    write_lines(run_directory / "model/training.json", [json.dumps(record)])
    lines = [json.dumps({"updates": 500, **point}) for point in points]
    write_lines(run_directory / "model/validation.jsonl", lines)
    _, systems = collect_report_inputs([run_directory], None, "utf-8")
    scores = {
        system.oracle: [point["bleu"] for point in system.learning_curve] for system in systems
    }
    assert scores == expected_scores


def test_report_inputs_reject_language_and_source_that_differ_from_run():
    run_directory = FIXTURE_DIRECTORY / "format1/outputs/modifier-st"
    sources = read_lines(run_directory / "data/test.zh-vi.zh.raw")
    references = read_lines(run_directory / "data/test.zh-vi.vi.raw")

    def collect_inputs(language_code, sources):
        test_set = EvaluationSet(get_language(language_code), references, sources=sources)
        return collect_report_inputs([run_directory], test_set, "utf-8")

    assert collect_inputs("vi_VN", sources)[0].sources == sources
    with pytest.raises(InputError, match=r"--lang is fr, but .* translates into vi"):
        collect_inputs("fr", sources)
    with pytest.raises(InputError, match="--source differs"):
        collect_inputs("vi", references)
