import math

import pytest

from ldnmt_fairseq.artifacts.validation_log import append_validation_record, read_validation_log
from ldnmt_fairseq.errors import InputError


def append_validation(path, updates):
    for subset, bleu in (("valid", 10), ("valid_oracle", 30)):
        append_validation_record(path, subset, updates, {"bleu": bleu}, "valid_oracle")


def test_append_validation_record_keeps_one_curve_per_subset_after_resume(tmp_path):
    path = tmp_path / "validation.jsonl"
    for updates in (1, 2, 3, 2):
        append_validation(path, updates)
    assert read_validation_log(path) == [
        {"updates": 1, "subset": "valid", "bleu": 10},
        {"updates": 1, "subset": "valid_oracle", "oracle": True, "bleu": 30},
        {"updates": 2, "subset": "valid", "bleu": 10},
        {"updates": 2, "subset": "valid_oracle", "oracle": True, "bleu": 30},
    ]


def test_append_validation_record_labels_records_without_subset(tmp_path):
    path = tmp_path / "validation.jsonl"
    path.write_text('{"updates": 1, "bleu": 29}\n')
    assert read_validation_log(path) == [{"updates": 1, "subset": "valid", "bleu": 29}]
    append_validation(path, 2)
    expected_record = {"updates": 1, "subset": "valid_oracle", "oracle": True, "bleu": 29}
    assert read_validation_log(path)[0] == expected_record


@pytest.mark.parametrize("line", ['{"bleu": 1}', '{"updates": 1, "bleu": "x"}', "[1]", '{"upd'])
def test_read_validation_log_rejects_invalid_record(tmp_path, line):
    path = tmp_path / "validation.jsonl"
    path.write_text(f'{{"updates": 1}}\n{line}\n')
    with pytest.raises(InputError, match=r"validation\.jsonl, line 2"):
        read_validation_log(path)


def test_read_validation_log_accepts_nan_loss(tmp_path):
    path = tmp_path / "validation.jsonl"
    append_validation_record(path, "valid", 1, {"nll_loss": math.nan}, "valid")
    assert math.isnan(read_validation_log(path)[0]["nll_loss"])
