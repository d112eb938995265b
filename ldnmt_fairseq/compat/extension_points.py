"""Hooks that let a task choose the objects that fairseq builds without consulting it.

They change nothing for other tasks.
"""

from collections.abc import Callable
from typing import Any

from fairseq import scoring
from fairseq.data import Dictionary
from fairseq.hub_utils import GeneratorHubInterface
from fairseq.scoring import BaseScorer


def install_scorer_hook(dictionary: Dictionary, scorer: BaseScorer) -> None:
    """Make fairseq-generate use `scorer` for the task whose target dictionary is `dictionary`."""
    build_other_scorer: Callable[[Any, Dictionary], Any] = scoring.build_scorer

    def build_scorer(choice: Any, tgt_dict: Dictionary) -> Any:
        return scorer if tgt_dict is dictionary else build_other_scorer(choice, tgt_dict)

    scoring.build_scorer = build_scorer


def install_hub_interface_hook() -> None:
    """Make `from_pretrained` instantiate the task's `hub_interface_class`, if it has one."""
    # `from_pretrained` is already running when `user_dir` imports the plugin, so it is too late
    # to replace that method.
    GeneratorHubInterface.__new__ = staticmethod(_allocate_hub_interface)


def _allocate_hub_interface(
    cls: type, cfg: Any = None, task: Any = None, *_: Any, **__: Any
) -> Any:
    task_class = getattr(task, "hub_interface_class", None)
    return object.__new__(task_class if task_class and cls is GeneratorHubInterface else cls)
