"""Building fairseq's config and task in the test's process, as its commands do."""

import pytest
from fairseq import options, tasks
from fairseq.dataclass.utils import convert_namespace_to_omegaconf

import ldnmt_fairseq.models
import ldnmt_fairseq.tasks  # noqa: F401 (registers the task)
from tests.helpers.paths import FIXTURE_DIRECTORY

CHECKPOINT_PATH = FIXTURE_DIRECTORY / "format1/best-model/model.pt"

# fairseq makes deprecated Hydra calls, whose warnings the plugin filters only as a --user-dir.
IGNORE_HYDRA_WARNINGS = pytest.mark.filterwarnings(
    "ignore::UserWarning:hydra.*", r"ignore:\s*'config' is validated against ConfigStore"
)
PARSER_FACTORIES = {
    "train": options.get_training_parser,
    "generate": options.get_generation_parser,
    "interactive": options.get_interactive_generation_parser,
}


def build_config(command, data_directory, *flags):
    """Return the config of `fairseq-{command}` when it sets up the task."""
    required_flag = (
        "--arch=tagged_transformer" if command == "train" else f"--path={CHECKPOINT_PATH}"
    )
    arguments = [data_directory, "--task=tagged_translation", required_flag, *flags]
    parser = PARSER_FACTORIES[command]()
    config = convert_namespace_to_omegaconf(
        options.parse_args_and_arch(parser, list(map(str, arguments)))
    )
    if command == "interactive":
        config.interactive.buffer_size = max(config.interactive.buffer_size, 1)
    return config


def build_task(command, data_directory, *flags):
    return tasks.setup_task(build_config(command, data_directory, *flags).task)
