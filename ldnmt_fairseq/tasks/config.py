"""The options of `tagged_translation`."""

from dataclasses import dataclass
from typing import Any

from fairseq.dataclass import ChoiceEnum
from fairseq.tasks.translation import TranslationConfig

from ldnmt_fairseq.ops.precision import PRECISIONS
from ldnmt_fairseq.utils.config_fields import declare_option

_PRECISIONS: Any = ChoiceEnum(list(PRECISIONS))


@dataclass
class TaggedTranslationConfig(TranslationConfig):
    # `ldnmt prepare` reads these two from a system's settings. The task only validates them.
    method: str | None = declare_option(None, "reject data that was not prepared with this method")
    whole_words: bool = declare_option(False, "reject data that was split into subwords")
    precision: _PRECISIONS = declare_option(
        "auto", "compute precision; auto selects the fastest of fp32, bf16 and, for decoding, int8"
    )
    subword_dropout: float = declare_option(
        0.0, "probability that training splits a source subword in two"
    )
    phrase_exchange: float = declare_option(
        0.0, "probability that a training pair swaps aligned phrases with others, per epoch"
    )
    start_from: str | None = declare_option(
        None, "a model directory with the same dictionaries, whose weights initialize a new model"
    )
    glossary: str | None = declare_option(
        None, "a table of source terms and their required translations"
    )
    memory: str | None = declare_option(
        None, "a translation memory to retrieve templates from: a corpus prefix or a table"
    )
    templates: str | None = declare_option(None, "a file with a template for each input line")
    uses_ema: bool = declare_option(
        False, "validate the averaged weights of --store-ema, not the raw ones"
    )
    fairseq_search: bool = declare_option(
        False, "decode with fairseq's generator, not the fast search"
    )
