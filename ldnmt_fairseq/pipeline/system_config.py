"""Systems and presets, from `configs/` or from a user's file, as settings and as fairseq flags."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec

from ldnmt_fairseq.annotators.annotator_list import NAME_SEPARATOR
from ldnmt_fairseq.errors import InputError, require_choice
from ldnmt_fairseq.utils.flags import format_flag, split_flag_values

if TYPE_CHECKING:
    from omegaconf import DictConfig

PLUGIN_DIRECTORY = Path(__file__).parents[1]
"""The value of `--user-dir`."""
_CONFIGS = Path(str(files("ldnmt_fairseq.configs")))
SYSTEMS = sorted(path.stem for path in _CONFIGS.glob("system/*.yaml"))
PRESETS = sorted(path.stem for path in _CONFIGS.glob("preset/*.yaml"))
CUSTOM_SYSTEM = "custom"
"""The manifest's `system` for a user's file, of which the data directory has a copy."""

_SECTIONS = (
    "checkpoint",
    "common",
    "criterion",
    "dataset",
    "lr_scheduler",
    "model",
    "optimization",
    "optimizer",
    "task",
)
_RESERVED_OPTIONS = {
    "method": "annotators",
    "whole_words": "--preset",
    "start_from": "--start-from",
    "data": "--out",
    "save_dir": "--out",
    "user_dir": "LDNMT_PLUGINS",
}

type _Section = dict[str, bool | int | float | str | list[int | float | str] | None]


class _SystemHeader(msgspec.Struct):
    extends: str = "transformer"
    annotators: Annotated[list[str], msgspec.Meta(min_length=1)] | None = None
    augmentations: list[str] | None = None


@dataclass(frozen=True)
class System:
    """Annotators and augmentations over a backbone."""

    name: str
    extends: str
    """The built-in system that provides the backbone and the training settings."""
    annotators: list[str]
    augmentations: list[str]
    overrides: dict[str, _Section]
    """fairseq options by section. They take precedence over `extends` and the preset."""

    @property
    def is_custom(self) -> bool:
        return self.name == CUSTOM_SYSTEM

    def to_dict(self) -> dict[str, Any]:
        """Return the content of an equivalent system file."""
        lists = {"annotators": self.annotators, "augmentations": self.augmentations}
        return {"extends": self.extends, **lists, **self.overrides}

    def save(self, path: Path) -> None:
        path.write_bytes(msgspec.yaml.encode(self.to_dict()))

    def compose_settings(self, preset: str, start: str = "scratch") -> DictConfig:
        """Merge the fairseq settings as Hydra does, but without its process-wide state."""
        from omegaconf import DictConfig, OmegaConf

        require_choice("preset", preset, PRESETS)
        names = "base", f"system/{self.extends}", f"preset/{preset}", f"start/{start}"
        layers = [OmegaConf.load(_CONFIGS / f"{name}.yaml") for name in names]
        settings = OmegaConf.merge(*layers, self.overrides)
        assert isinstance(settings, DictConfig)
        settings.task.method = NAME_SEPARATOR.join(self.annotators)
        del settings["defaults"], settings["hydra"]
        return settings


def load_system(name_or_path: str) -> System:
    """Return a built-in system, or the one that a `.yaml` or `.yml` file defines."""
    if (path := Path(name_or_path)).suffix not in (".yaml", ".yml"):
        require_choice("system", name_or_path, SYSTEMS)
        content = msgspec.yaml.decode((_CONFIGS / f"system/{name_or_path}.yaml").read_bytes())
        annotators = content["task"]["method"].split(NAME_SEPARATOR)
        augmentations = msgspec.yaml.decode((_CONFIGS / "augmentations.yaml").read_bytes())
        return System(
            name_or_path, name_or_path, annotators, augmentations.get(name_or_path, []), {}
        )
    try:
        return _parse_system(msgspec.yaml.decode(path.read_bytes(), type=dict[str, Any]))
    except (msgspec.DecodeError, InputError) as error:
        raise InputError(f"{path}: {' '.join(str(error).split())}") from None


def _parse_system(content: dict[str, Any]) -> System:
    for key in content:
        require_choice("key", key, (*_SystemHeader.__struct_fields__, *_SECTIONS))
    header = msgspec.convert(content, _SystemHeader)
    require_choice("system", header.extends, SYSTEMS)
    parent = load_system(header.extends)
    annotators = header.annotators or parent.annotators
    if len(set(annotators)) < len(annotators):
        raise InputError(f"`annotators` must be distinct, got {annotators}")
    overrides = {key: _parse_section(key, content[key]) for key in _SECTIONS if key in content}
    augmentations = parent.augmentations if header.augmentations is None else header.augmentations
    return System(CUSTOM_SYSTEM, header.extends, annotators, augmentations, overrides)


def _parse_section(section: str, content: object) -> _Section:
    try:
        options: _Section = msgspec.convert(content, _Section)
    except msgspec.ValidationError as error:
        raise InputError(f"`{section}` must map option names to values: {error}") from None
    for name, value in options.items():
        if name in _RESERVED_OPTIONS:
            raise InputError(f"`{section}.{name}` cannot be set; use {_RESERVED_OPTIONS[name]}")
        if "${" in str(value) or value == "???":
            raise InputError(f"`{section}.{name}` must be a literal value, got {value!r}")
    return dict(sorted(options.items()))


def build_fairseq_flags(settings: DictConfig, user_flags: Sequence[str]) -> list[str]:
    """Return `settings` as flags of fairseq-train, overridden by `user_flags`."""
    from omegaconf import ListConfig

    user_values = split_flag_values(user_flags)
    flags: list[str] = []
    for section, options in settings.items():
        selector = "--arch" if section == "model" else format_flag(str(section))
        # The section's options are specific to the optimizer or architecture that it names.
        if selector in user_values and user_values[selector] != options.get("_name"):
            continue
        for name in options:
            flag = selector if name == "_name" else format_flag(name)
            if (
                name == "data"
                or flag in user_values
                or (value := options[name]) is None
                or value is False
            ):
                continue
            items = value if isinstance(value, ListConfig) else [value]
            flags += [flag] if value is True else [flag, ",".join(map(str, items))]
    return [*flags, *user_flags]
