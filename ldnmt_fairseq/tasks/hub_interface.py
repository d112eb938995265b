"""What `from_pretrained` returns for a model directory: fairseq's hub interface on raw text."""

import logging
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

import torch
from fairseq.dataclass.configs import GenerationConfig
from fairseq.hub_utils import GeneratorHubInterface
from fairseq.models import BaseFairseqModel
from omegaconf import DictConfig, OmegaConf
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from ldnmt_fairseq.data.source_encoder import EncodedSource
from ldnmt_fairseq.errors import InputError
from ldnmt_fairseq.generation.line_translator import LineTranslator
from ldnmt_fairseq.tasks.flag_validation import validate_key
from ldnmt_fairseq.tasks.interactive_input import parse_input_line
from ldnmt_fairseq.tasks.printed_output import convert_translation

logger = logging.getLogger(__name__)


class TextHubInterface(GeneratorHubInterface):
    """Encodes, searches and decodes as `Translator` does. A line is as in fairseq-interactive."""

    def __init__(self, cfg: DictConfig, task: Any, models: Sequence[BaseFairseqModel]) -> None:
        # The base class would pack the weights, after which `cuda` and `half` cannot convert them.
        super().__init__(cfg, task, [])
        self.models.extend(models).eval()
        self._packed_models: dict[tuple[torch.device, torch.dtype], list[BaseFairseqModel]] = {}
        # A tensor cannot hold a line's protected spans, so they are kept while it is alive.
        self._sources = WeakIdKeyDictionary()

    def encode(self, sentence: str) -> Tensor:
        location = f"the sentence {sentence!r}"
        factor_names = self.task.directory.user_factor_names
        text, factor_lines = parse_input_line(sentence, factor_names, location)
        source = self.task.source_encoder.encode_line(text, factor_lines, location)
        token_ids = torch.from_numpy(source.token_ids)
        self._sources[token_ids] = source
        return token_ids

    def decode(self, tokens: Tensor) -> str:
        return self.task.directory.decode_target(tokens)

    def sample(self, sentences: Any, beam: int = 1, verbose: bool = False, **options: Any) -> Any:
        """Restore only the best hypothesis of each line, because the others are discarded."""
        return super().sample(sentences, beam, verbose, **options | {"nbest": 1})

    def generate(
        self,
        tokenized_sentences: Any,
        beam: int = 5,
        verbose: bool = False,
        skip_invalid_size_inputs: bool = False,
        inference_step_args: Mapping[str, Any] | None = None,
        prefix_allowed_tokens_fn: Any = None,
        **options: Any,
    ) -> list[Any]:
        """Return the n-best list of each result of `encode`, or of a single one.

        `options` are fields of `GenerationConfig`. No input is skipped: long lines are split.
        """
        if self.task.cfg.templates:
            raise InputError("from_pretrained does not support templates; use Translator")
        is_single = isinstance(tokenized_sentences, Tensor) and (
            tokenized_sentences.dim() == 1 or tokenized_sentences in self._sources
        )
        sources = [
            self._sources.get(token_ids) or EncodedSource(token_ids.numpy(force=True))
            for token_ids in ([tokenized_sentences] if is_single else tokenized_sentences)
        ]
        for name in options:
            validate_key("generate", name, vars(GenerationConfig()))
        config = OmegaConf.merge(self.cfg.generation, {"beam": beam, "nbest": beam}, options)
        models = self._get_packed_models()
        generator = self.task.build_generator(
            models, config, prefix_allowed_tokens_fn=prefix_allowed_tokens_fn
        )
        translator = LineTranslator(generator, models, self.task.directory)
        with torch.no_grad():
            results = translator.translate_lines(
                sources, nbest=config.nbest, **inference_step_args or {}
            )
        for translations in results if verbose else ():
            for text, hypothesis in translations:
                logger.info("H\t%s\t%s", hypothesis.score, text)
        convert = partial(convert_translation, self.task.directory)
        nbest_lists = [list(map(convert, translations)) for translations in results]
        return nbest_lists[0] if is_single else nbest_lists

    def _get_packed_models(self) -> list[BaseFairseqModel]:
        """Return copies of `models` that are prepared for their current device and type."""
        weight = next(self.parameters())
        if (key := (weight.device, weight.dtype)) not in self._packed_models:
            self._packed_models = {key: list(deepcopy(self.models))}
            for model in self._packed_models[key]:
                model.prepare_for_inference_(self.cfg)
        return self._packed_models[key]
