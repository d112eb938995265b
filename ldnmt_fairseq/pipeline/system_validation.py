"""Checks of a custom system's fairseq settings, so that errors surface before preparation."""

import io
from contextlib import redirect_stderr

from omegaconf import DictConfig, OmegaConf

from ldnmt_fairseq.annotators.annotator_list import AnnotatorList
from ldnmt_fairseq.annotators.lexical import LexicalAnnotator
from ldnmt_fairseq.annotators.prototype import PrototypeAnnotator
from ldnmt_fairseq.errors import InputError, format_suggestion
from ldnmt_fairseq.pipeline.system_config import PLUGIN_DIRECTORY, build_fairseq_flags
from ldnmt_fairseq.pipeline.training_flags import parse_training_flags
from ldnmt_fairseq.text.factors import AUXILIARY_FACTOR

_REQUIRED_ANNOTATORS = {
    "lexical_transformer": LexicalAnnotator,
    "prototype_transformer": PrototypeAnnotator,
}
_AUXILIARY_ARCHITECTURES = ("template_transformer", "similarity_transformer")


def validate_settings(settings: DictConfig, annotators: AnnotatorList) -> None:
    """Raise `InputError` for an invalid option, or an architecture unsuited to `annotators`."""
    _validate_options(settings)
    architecture, spec = settings.model._name, annotators.input_spec
    required_class = _REQUIRED_ANNOTATORS.get(architecture)
    if required_class and not annotators.find_annotator(required_class):
        raise InputError(f"--system: {architecture} requires the annotator {required_class.name}")
    if (
        AUXILIARY_FACTOR in spec.factor_names
        and not spec.has_hard_constraints
        and architecture not in _AUXILIARY_ARCHITECTURES
    ):
        raise InputError(
            f"--system: {architecture} has no encoder for the auxiliary sequence of "
            f"{settings.task.method}; use {' or '.join(_AUXILIARY_ARCHITECTURES)}"
        )


def _validate_options(settings: DictConfig) -> None:
    settings = OmegaConf.create(settings)
    settings.common.user_dir = str(PLUGIN_DIRECTORY)
    # fairseq creates its own parsers, which print their usage and exit on an invalid value.
    with redirect_stderr(io.StringIO()) as stderr:
        try:
            args = parse_training_flags(["data", *build_fairseq_flags(settings, [])])
        except SystemExit:
            reason = stderr.getvalue().splitlines()[-1].partition("error: ")[2]
            raise InputError(f"--system: {reason}") from None
        except ValueError as error:
            raise InputError(f"--system: {str(error).splitlines()[0]}") from None
    # An option that is false or null yields no flag, so the parser has not seen it.
    for section, options in settings.items():
        for name in options:
            if name not in ("_name", "data") and not options[name] and name not in args:
                suggestion = format_suggestion(name, vars(args))
                raise InputError(f"--system: unknown option {section!s}.{name}.{suggestion}")
