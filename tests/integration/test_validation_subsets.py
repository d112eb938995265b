import shutil

from ldnmt_fairseq.artifacts.validation_log import read_validation_log
from tests.helpers.paths import FIXTURE_DIRECTORY
from tests.helpers.pipeline import run_fairseq_train


def test_train_logs_ema_scores_for_each_subset(tmp_path):
    data_directory = shutil.copytree(FIXTURE_DIRECTORY / "format1/data", tmp_path / "data")
    for path in list(data_directory.glob("test.*")):
        shutil.copy(path, data_directory / path.name.replace("test", "valid_oracle"))
    flags = "--valid-subset=valid,valid_oracle --max-update=2 --validate-interval-updates=1 "
    # With a decay of 1 the averaged weights stay constant, unlike the raw weights.
    flags += "--store-ema --uses-ema --ema-decay=1 --lr=0.1 --precision=fp32"
    result = run_fairseq_train(data_directory, tmp_path, *flags.split())
    points = read_validation_log(tmp_path / "validation.jsonl")
    assert [(point["updates"], point["subset"]) for point in points] == [
        (1, "valid"),
        (1, "valid_oracle"),
        (2, "valid"),
        (2, "valid_oracle"),
    ]
    for subset, point in zip(("valid", "valid_oracle"), points, strict=False):
        losses = [float(record[f"{subset}_nll_loss"]) for record in result.parse_log(subset)]
        assert losses == [point["nll_loss"]] * 2
