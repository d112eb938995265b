import shutil
from unittest.mock import Mock

import pytest
import torch
from fairseq import checkpoint_utils, tasks
from fairseq.dataclass.configs import GenerationConfig
from fairseq.distributed import LegacyDistributedDataParallel, ModuleProxyWrapper

from ldnmt_fairseq.data.dataset import TaggedDataset
from ldnmt_fairseq.errors import InputError
from tests.helpers.fairseq_config import IGNORE_HYDRA_WARNINGS, build_config, build_task
from tests.helpers.paths import FIXTURE_DIRECTORY

pytestmark = IGNORE_HYDRA_WARNINGS

DATA_DIRECTORY = FIXTURE_DIRECTORY / "format1/data"
MODEL_DIRECTORY = FIXTURE_DIRECTORY / "format1/best-model"


def load_model(task, **overrides):
    paths = [f"{MODEL_DIRECTORY}/model.pt"]
    return checkpoint_utils.load_model_ensemble(paths, overrides, task)[0][0].eval()


def build_sample(task):
    lines = ["γο βε λε βα " * 3, "λα βο"]
    sources = [task.source_encoder.encode_line(line, {}, "test").token_ids for line in lines]
    targets = [task.target_dictionary.encode_subwords(["▁go"])] * 2
    return TaggedDataset(sources, targets, references=["go be le ba " * 3, "la bo"]).collater(
        [0, 1]
    )


@pytest.fixture(scope="module")
def training_task():
    config = build_config("train", MODEL_DIRECTORY, '--eval-bleu-args={"beam": 1}')
    task = tasks.setup_task(config.task)
    return task, task.build_criterion(config.criterion)


def compute_counts(training_task, model, **kwargs):
    task, criterion = training_task
    _, _, log = task.valid_step(build_sample(task), model, criterion, **kwargs)
    return {key: value for key, value in log.items() if key.startswith(("_bleu", "_chrf"))}


def translate_sample(task, models):
    generator = task.build_generator(models, GenerationConfig(beam=1))
    nbest_lists = task.inference_step(generator, models, build_sample(task))
    return [best["tokens"].tolist() for best, *_ in nbest_lists]


def test_valid_step_applies_penalties_under_distributed_wrapper(training_task, monkeypatch):
    task, _ = training_task
    unpenalized_model, expected_model, model = (
        load_model(task, name_penalty=0, repeat_penalty=0) for _ in range(3)
    )
    expected_model.end_penalty = model.end_penalty = -1000  # a reward, so the output ends early
    unpenalized_counts = compute_counts(training_task, unpenalized_model)
    expected_counts = compute_counts(training_task, expected_model)
    monkeypatch.setattr("fairseq.distributed.utils.get_world_size", lambda _: 2)
    wrapped_model = ModuleProxyWrapper(LegacyDistributedDataParallel(model, process_group=None))
    assert compute_counts(training_task, wrapped_model) == expected_counts != unpenalized_counts


def test_valid_step_builds_one_generator_per_model(training_task, monkeypatch):
    task, _ = training_task
    monkeypatch.setattr(task, "build_generator", Mock(wraps=task.build_generator))
    for model in [load_model(task), load_model(task)] * 2:
        compute_counts(training_task, model)
    assert task.build_generator.call_count == 2


def test_valid_step_scores_ema_model(training_task):
    task, _ = training_task
    model, ema_model = load_model(task), load_model(task)
    for parameter in model.parameters():
        torch.nn.init.zeros_(parameter)
    counts = compute_counts(training_task, model, ema_model=ema_model)
    assert counts == compute_counts(training_task, ema_model)
    assert counts != compute_counts(training_task, model)


def test_build_generator_averages_penalties_of_ensemble(training_task):
    task, _ = training_task
    model, other_model = load_model(task), load_model(task)

    def translate(*end_penalties):
        model.end_penalty, other_model.end_penalty = end_penalties
        return translate_sample(task, [model, other_model])

    assert translate(0, -2000) == translate(-2000, 0) == translate(-1000, -1000) != translate(0, 0)


def test_build_generator_applies_penalties_of_later_ensemble_member(training_task):
    task, _ = training_task
    torch.manual_seed(0)
    plain_model = task.build_model(build_config("train", MODEL_DIRECTORY).model).eval()
    lexical_model = load_model(task, end_penalty=-1000)
    expected_tokens = translate_sample(task, [lexical_model, plain_model])
    assert translate_sample(task, [plain_model, lexical_model]) == expected_tokens
    lexical_model.end_penalty = 0
    assert translate_sample(task, [plain_model, lexical_model]) != expected_tokens


def load_training_targets(data_directory, save_directory, *flags):
    task = build_task("train", data_directory, f"--save-dir={save_directory}", *flags)
    task.load_dataset("train", combine=True)
    task.load_dataset("test")
    return [[ids.tolist() for ids in task.dataset(split).targets] for split in ("train", "test")]


def test_load_dataset_combines_and_upsamples_splits(tmp_path):
    data_directory = shutil.copytree(DATA_DIRECTORY, tmp_path / "data")
    primary_targets, extra_targets = load_training_targets(data_directory, tmp_path / "a")
    for path in list(data_directory.glob("test.*")):
        shutil.copy(path, data_directory / path.name.replace("test", "train1"))
    targets, _ = load_training_targets(data_directory, tmp_path / "b", "--upsample-primary=3")
    assert sorted(targets) == sorted(3 * primary_targets + extra_targets)


def test_load_dataset_rejects_upsampling_of_single_split(tmp_path):
    with pytest.raises(InputError, match="has no split train1"):
        load_training_targets(DATA_DIRECTORY, tmp_path, "--upsample-primary=3")
