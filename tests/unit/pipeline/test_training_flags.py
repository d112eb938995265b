import shutil

import pytest
from omegaconf import OmegaConf

from ldnmt_fairseq.artifacts.run_directory import RunDirectory
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.pipeline.system_config import load_system
from ldnmt_fairseq.pipeline.training_flags import (
    _inherit_architecture,
    build_training_flags,
    parse_training_flags,
)
from ldnmt_fairseq.pipeline.user_flags import UserFlags


@pytest.fixture
def run(sample_data, tmp_path):
    shutil.copytree(sample_data, tmp_path / "data")
    return RunDirectory(tmp_path)


def build_args(run, *flags):
    return parse_training_flags(build_training_flags(run, UserFlags(flags)))


def test_parse_training_flags_rejects_abbreviation():
    with pytest.raises(InputError, match="has no flag --lenpen-sc"):
        parse_training_flags(["data", "--arch=tagged_transformer", "--lenpen-sc=1"])


@pytest.mark.parametrize(
    ("metric", "is_maximized"),
    [("loss", False), ("nll_loss", False), ("ppl", False), ("bleu", True), ("chrf", True)],
)
def test_metric_determines_direction(run, metric, is_maximized):
    flags = build_training_flags(run, UserFlags(["--best-checkpoint-metric", metric]))
    assert ("--maximize-best-checkpoint-metric" in flags) == is_maximized


def test_warm_start_inherits_all_architectural_options():
    switches = dict.fromkeys(("no_prior", "no_coverage", "no_distance_bias"), True)
    expected = switches | {"_name": "lexical_transformer", "halves": "off", "encoder_layers": 1}
    settings = load_system("best").compose_settings("tuned")
    _inherit_architecture(settings, expected | {"dropout": 0.9, "end_penalty": 3.0}, None)
    options = {k: v for k, v in OmegaConf.to_container(settings.model).items() if v is not None}
    assert options == expected | {"dropout": 0.1, "word_dropout": 0.05, "lenpen_scale": 1.5}


def test_warm_start_keeps_modules_that_system_adds():
    stored = {"_name": "template_transformer", "copy_attention": False, "fusion": "sum"}
    settings = load_system("similarity").compose_settings("tuned")
    _inherit_architecture(settings, stored, None)
    assert (settings.model.copy_attention, "fusion" in settings.model) == (True, False)


def test_store_ema_validates_ema_weights(run):
    assert build_args(run, "--store-ema").uses_ema
    assert not build_args(run).uses_ema


def test_updates_per_epoch_include_numbered_splits_and_upsampling(run):
    flags = ["--max-epoch=1", "--batch-size=1"]
    pair_count = build_args(run, *flags).max_update
    for path in list(run.data_path.glob("train.*")):
        shutil.copy(path, path.with_name(path.name.replace("train", "train1")))
    assert build_args(run, *flags).max_update == 2 * pair_count
    assert build_args(run, *flags, "--upsample-primary=3").max_update == 4 * pair_count
