import re

import pytest
from fairseq import checkpoint_utils, tasks

from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.tasks.flag_validation import validate_flags
from ldnmt_fairseq.tasks.invocation import Command, Invocation
from tests.helpers.fairseq_config import IGNORE_HYDRA_WARNINGS, build_config
from tests.helpers.paths import FIXTURE_DIRECTORY

pytestmark = IGNORE_HYDRA_WARNINGS

TAGGED_DATA = FIXTURE_DIRECTORY / "format1/data"
UNTAGGED_DATA = FIXTURE_DIRECTORY / "format1/best-model"


def build_model(data_directory, flags):
    config = build_config("train", data_directory, "--encoder-embed-dim=32", *flags.split())
    return tasks.setup_task(config.task).build_model(config.model)


@pytest.mark.parametrize(
    ("data_directory", "flags", "message"),
    [
        (TAGGED_DATA, "--tag-embed-dim=8", "--tag-embed-dim has no effect without --tag-mode"),
        (UNTAGGED_DATA, "--tag-mode=concat", "--tag-mode has no effect on data without tags"),
        (TAGGED_DATA, "--copy-attention", "contain no target-language tokens"),
        (TAGGED_DATA, "--post-norm --encoder-normalize-before", "contradicts --post-norm"),
        (TAGGED_DATA, "--decoder-normalize-before --post-norm", "contradicts --post-norm"),
        (TAGGED_DATA, "--arch=similarity_transformer --copy-scale=2", "without --copy-attention"),
        (UNTAGGED_DATA, "--arch=lstm --optimizer=muon", "muon would apply only Adam"),
    ],
)
def test_build_model_rejects_ineffective_option(data_directory, flags, message):
    with pytest.raises(InputError, match=re.escape(message)):
        build_model(data_directory, flags)


def test_build_model_accepts_effective_and_redundant_options():
    flags = "--tag-mode=concat --tag-embed-dim=8 --encoder-normalize-before --optimizer=muon"
    model = build_model(TAGGED_DATA, f"{flags} --share-decoder-input-output-embed")
    assert model.encoder.embedding.tags["of_pos"].embedding_dim == 8


def test_build_model_accepts_ineffective_option_of_resumed_training(tmp_path):
    (tmp_path / "checkpoint_last.pt").touch()
    model = build_model(TAGGED_DATA, f"--tag-embed-dim=8 --save-dir={tmp_path}")
    assert model.encoder.embedding.tags["of_pos"].embedding_dim == 32


def test_build_generator_rejects_ineffective_model_override():
    config = build_config("generate", UNTAGGED_DATA, "--model-overrides={'tag_embed_dim': 8}")
    task = tasks.setup_task(config.task)
    models, _ = checkpoint_utils.load_model_ensemble([config.common_eval.path], task=task)
    with pytest.raises(InputError, match="--tag-embed-dim has no effect"):
        task.build_generator(models, config.generation)


@pytest.mark.parametrize("flags", [{"--method": "plain"}, {"--whole-words": True}])
def test_validate_flags_rejects_preparation_flag_on_pretokenized_data(flags):
    validate_flags(Invocation(Command.TRAIN, flags, has_prepared_data=True))
    with pytest.raises(InputError, match="has no effect on data from fairseq-preprocess"):
        validate_flags(Invocation(Command.TRAIN, flags, has_prepared_data=False))
