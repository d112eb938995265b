import re
from argparse import Namespace
from dataclasses import fields

import pytest
import torch
from fairseq import checkpoint_utils, tasks
from fairseq.dataclass.configs import FairseqConfig
from omegaconf import OmegaConf

from ldnmt_fairseq.artifacts.checkpoint import read_checkpoint
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.tasks import TaggedTranslationTask
from ldnmt_fairseq.tasks.flag_rules import ACCEPTED_FLAGS, FLAG_RULES
from ldnmt_fairseq.tasks.flag_validation import validate_flags
from ldnmt_fairseq.tasks.invocation import (
    COMPONENT_DEFAULTS,
    CONFIG_GROUPS,
    Command,
    Invocation,
    read_invocation,
)
from ldnmt_fairseq.utils.flags import format_flag
from tests.helpers.fairseq_config import (
    CHECKPOINT_PATH,
    IGNORE_HYDRA_WARNINGS,
    PARSER_FACTORIES,
    build_config,
    build_task,
)
from tests.helpers.paths import FIXTURE_DIRECTORY

pytestmark = IGNORE_HYDRA_WARNINGS

DATA_DIRECTORY = FIXTURE_DIRECTORY / "format1/data"
MODEL_DIRECTORY = FIXTURE_DIRECTORY / "format1/best-model"
RULE_FLAGS = {flag for rule in FLAG_RULES for flag in rule.flags.split()}
CLASSIFIED_FLAGS = RULE_FLAGS | set(ACCEPTED_FLAGS)
TRAIN, GENERATE, INTERACTIVE = Command.TRAIN, Command.GENERATE, Command.INTERACTIVE


def test_flag_rules_classify_exactly_the_config_fields():
    names = {field.name for group in CONFIG_GROUPS.values() for field in fields(group)}
    assert set(map(format_flag, names - {"_name"} | set(COMPONENT_DEFAULTS))) == CLASSIFIED_FLAGS
    assert not RULE_FLAGS & set(ACCEPTED_FLAGS)
    component_groups = {group for group, _ in COMPONENT_DEFAULTS.values()}
    groups = {field.name for field in fields(FairseqConfig)} - {"_name"}
    assert groups == set(CONFIG_GROUPS) | component_groups


@pytest.mark.parametrize("command", PARSER_FACTORIES)
def test_flag_rules_classify_each_parser_argument(command):
    parser = PARSER_FACTORIES[command]()
    TaggedTranslationTask.add_args(parser)
    flags = {format_flag(action.dest) for action in parser._actions}
    assert flags - CLASSIFIED_FLAGS == {"--help", "--task"}


@pytest.mark.parametrize("command", PARSER_FACTORIES)
def test_read_invocation_reports_only_the_given_flags(command):
    task = build_task(command, DATA_DIRECTORY, "--max-tokens=99", "--left-pad-source")
    invocation = read_invocation(task.cfg, task.directory)
    assert invocation.command.value == f"fairseq-{command}"
    required_flags = {"--data", "--arch", "--path", "--buffer-size"}
    flags = {flag: value for flag, value in invocation.flags.items() if flag not in required_flags}
    assert flags == {"--max-tokens": 99, "--left-pad-source": False}


@pytest.mark.parametrize(
    ("command", "flag", "message"),
    [
        ("train", "--bf16", "--bf16 is for TPUs; use --precision bf16"),
        ("train", "--glossary=terms.tsv", "--glossary takes effect only in fairseq-generate and"),
        ("generate", "--warmup-updates=5", "--warmup-updates takes effect only in fairseq-train"),
        ("generate", "--bpe=gpt2", "--bpe is for data from fairseq-preprocess"),
        ("interactive", "--prefix-size=2", "--prefix-size takes effect only in fairseq-generate"),
    ],
)
def test_setup_task_rejects_ineffective_flag(command, flag, message):
    with pytest.raises(InputError, match=message):
        build_task(command, DATA_DIRECTORY, flag)


@pytest.mark.parametrize(
    ("command", "flags", "message"),
    [
        (TRAIN, {"--ema-decay": 0.9}, "--ema-decay has no effect without --store-ema"),
        (TRAIN, {"--uses-ema": True}, "--uses-ema has no effect without --store-ema"),
        (TRAIN, {"--valid-subset": "valid_oracle,valid"}, "would select the checkpoint on"),
        (TRAIN, {"--best-checkpoint-metric": "chrf"}, "chrf would select the lowest score"),
        (TRAIN, {"--maximize-best-checkpoint-metric": True}, "would select the highest loss"),
        (TRAIN, {"--eval-bleu-detok": "moses"}, "is for data from fairseq-preprocess"),
        (TRAIN, {"--subword-dropout": 10}, "must be between 0 and 1, got 10"),
        (TRAIN, {"--ddp-backend": "fully_sharded"}, "fully_sharded is not supported"),
        (TRAIN, {"--eval-bleu-args": '{"baem": 2}'}, "unknown key 'baem'. Did you mean 'beam'?"),
        (TRAIN, {"--eval-bleu-args": '{"max_len": 9}'}, "unknown key 'max_len'"),
        (TRAIN, {"--eval-bleu-args": '{"beam": "x"}'}, "'x' is not valid for 'beam'"),
        (TRAIN, {"--eval-bleu-args": "beam=2"}, "must be a mapping"),
        (TRAIN, {"--eval-bleu-args": '{"prefix_size": 2}'}, "--eval-bleu-args: --prefix-size"),
        (GENERATE, {"--phrase-exchange": 0.5}, "takes effect only in fairseq-train"),
        (GENERATE, {"--num-shards": 2}, "shards its input by --distributed-world-size"),
        (GENERATE, {"--unkpen": 1.0}, "never outputs <unk>"),
        (GENERATE, {"--lm-path": "lm.pt"}, "has no effect without --lm-weight"),
        (GENERATE, {"--nbest": 6}, "--nbest must not exceed --beam, got 6"),
        (GENERATE, {"--score-reference": True, "--beam": 2}, "no effect with --score-reference"),
        (GENERATE, {"--score-reference": True, "--print-alignment": "hard"}, "with source tags"),
        (GENERATE, {"--diverse-beam-groups": 2}, "must be a positive divisor of --beam, got 2"),
        (GENERATE, {"--temperature": 0}, "must be greater than 0, got 0"),
        (INTERACTIVE, {"--replace-unk": "@@ "}, "--replace-unk is not supported"),
        (INTERACTIVE, {"--sampling": True, "--constraints": "ordered"}, "set only one of"),
    ],
)
def test_validate_flags_rejects_ineffective_flags(command, flags, message):
    with pytest.raises(InputError, match=re.escape(message)):
        validate_flags(Invocation(command, flags, has_prepared_data=True, has_source_factors=True))


def test_setup_task_accepts_documented_flags():
    flags = "--required-batch-size-multiple=4 --num-workers=3 --post-process --beam=8 --nbest=8"
    task = build_task("generate", DATA_DIRECTORY, "--left-pad-source", *flags.split())
    assert task.cfg.source_lang == "zh"


def test_setup_task_ignores_options_stored_in_checkpoint():
    flags = ["--ema-decay=0.5", "--tokenizer=space", '--eval-bleu-args={"baem": 2}']
    config = build_config("train", DATA_DIRECTORY, *flags)
    assert tasks.setup_task(config.task, from_checkpoint=True).cfg.source_lang == "zh"


def load_generator(*flags):
    """Build the generator of the stored `best` model as fairseq-generate does."""
    config = build_config("generate", MODEL_DIRECTORY, *flags)
    task = tasks.setup_task(config.task)
    (model,), _ = checkpoint_utils.load_model_ensemble([f"{MODEL_DIRECTORY}/model.pt"], task=task)
    return task.build_generator([model], config.generation)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--model-overrides={'name_penalti': 0}"], "Did you mean 'name_penalty'?"),
        (["--model-overrides={'beam': 2}"], "--model-overrides has the unknown key 'beam'"),
        (["--retain-dropout", "--retain-dropout-modules=['A']"], "fairseq's architectures"),
    ],
)
def test_build_generator_rejects_flags_that_the_model_ignores(flags, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_generator(*flags)


def test_model_overrides_set_option_missing_from_checkpoint():
    task = build_task("generate", MODEL_DIRECTORY, "--model-overrides={'end_penalty': 7}")
    state = checkpoint_utils.load_checkpoint_to_cpu(f"{MODEL_DIRECTORY}/model.pt")
    options = OmegaConf.to_container(state["cfg"].model)
    options.pop("end_penalty", None)
    assert task.build_model(OmegaConf.create(options), from_checkpoint=True).end_penalty == 7


@pytest.mark.parametrize("command", ["generate", "interactive"])
@pytest.mark.parametrize("is_pointer", [True, False])
def test_setup_task_reports_damaged_ensemble_member_as_translator_does(
    tmp_path, command, is_pointer
):
    path = tmp_path / "model.pt"
    lfs_pointer = b"version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n"
    path.write_bytes(lfs_pointer if is_pointer else CHECKPOINT_PATH.read_bytes()[:5000])
    with pytest.raises(InputError, match="LFS" if is_pointer else "truncated") as expected:
        read_checkpoint(path)
    with pytest.raises(InputError) as actual:
        build_task(command, CHECKPOINT_PATH.parent, f"--path={CHECKPOINT_PATH}:{path}")
    assert str(actual.value) == str(expected.value)


def test_setup_task_accepts_checkpoint_with_suffix_and_legacy_args(tmp_path):
    torch.save({"args": Namespace(), "model": {}}, tmp_path / "model-a.pt")
    flags = f"--path={tmp_path}/model.pt", "--checkpoint-suffix=-a"
    assert build_task("generate", CHECKPOINT_PATH.parent, *flags).cfg.source_lang
