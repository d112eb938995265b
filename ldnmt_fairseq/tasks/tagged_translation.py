"""`--task tagged_translation`: the adapter between fairseq's commands and this package."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from fairseq.criterions import FairseqCriterion
from fairseq.data.iterators import EpochBatchIterator
from fairseq.models import BaseFairseqModel
from fairseq.tasks import FairseqTask, register_task
from fairseq.tasks.translation import TranslationTask
from fairseq.utils import split_paths
from torch import Tensor

from ldnmt_fairseq.artifacts.directories import VALIDATION_LOG_FILENAME
from ldnmt_fairseq.compat.allocator import release_freed_memory, retain_freed_memory
from ldnmt_fairseq.compat.extension_points import install_hub_interface_hook
from ldnmt_fairseq.compat.fairseq_patches import apply_training_patches
from ldnmt_fairseq.compat.private_apis import (
    get_early_stopping_state,
    get_run_option,
    restore_early_stopping_state,
)
from ldnmt_fairseq.data.batching import Sample, truncate_sample
from ldnmt_fairseq.data.dataset import TaggedDataset
from ldnmt_fairseq.data.directory import DatasetDirectory, FairseqDirectory, open_directory
from ldnmt_fairseq.errors import install_exception_hook
from ldnmt_fairseq.generation.factory import build_generator, unwrap_model
from ldnmt_fairseq.generation.generator import TranslationGenerator
from ldnmt_fairseq.generation.line_translator import LineTranslator
from ldnmt_fairseq.models.compatibility import validate_model_compatibility
from ldnmt_fairseq.models.config_upgrade import upgrade_model_config
from ldnmt_fairseq.models.inputs import ModelInputs
from ldnmt_fairseq.tasks.config import TaggedTranslationConfig
from ldnmt_fairseq.tasks.criterion_selection import select_criterion
from ldnmt_fairseq.tasks.data_options import build_source_encoder, validate_preparation
from ldnmt_fairseq.tasks.dataset_factory import build_inference_dataset, build_training_dataset
from ldnmt_fairseq.tasks.flag_validation import validate_checkpoint_flags, validate_flags
from ldnmt_fairseq.tasks.hub_interface import TextHubInterface
from ldnmt_fairseq.tasks.interactive_input import InteractiveInput
from ldnmt_fairseq.tasks.invocation import Command, Invocation, read_invocation
from ldnmt_fairseq.tasks.model_options import list_changed_options, validate_model_options
from ldnmt_fairseq.tasks.model_overrides import ModelOverrides
from ldnmt_fairseq.tasks.printed_output import convert_translation, replace_printed_inputs
from ldnmt_fairseq.tasks.save_directory import SaveDirectory
from ldnmt_fairseq.tasks.text_scorer import install_text_scorer
from ldnmt_fairseq.tasks.validation_metrics import ValidationMetrics
from ldnmt_fairseq.tasks.warm_start import load_pretrained_weights
from ldnmt_fairseq.tasks.warmup import warn_of_unfinished_warmup
from ldnmt_fairseq.utils.array_types import TokenIds

_MEMORY_RELEASE_INTERVAL_UPDATES = 50


@register_task("tagged_translation", dataclass=TaggedTranslationConfig)
class TaggedTranslationTask(TranslationTask):
    """Translation of raw or pretokenized text with source factors.

    Checkpoints store this class name. Only `setup_task` changes process-wide state.

    Args:
        cfg: The task's options.
        directory: The first directory of `cfg.data`.
        invocation: The running command, or None if the task was restored from a checkpoint.
    """

    cfg: TaggedTranslationConfig

    def __init__(
        self,
        cfg: TaggedTranslationConfig,
        directory: FairseqDirectory,
        invocation: Invocation | None = None,
    ) -> None:
        super().__init__(cfg, directory.source_vocabulary, directory.target_vocabulary)
        self.directory = directory
        self.source_encoder = build_source_encoder(cfg, directory)
        self.model_inputs = ModelInputs.from_directory(directory, str(cfg.precision))
        self.uses_ema = cfg.uses_ema  # makes the trainer pass `ema_model` to each step
        is_raw_text = isinstance(directory, DatasetDirectory)
        self.hub_interface_class = TextHubInterface if is_raw_text else None
        self._invocation = invocation
        self._is_training = invocation is not None and invocation.command is Command.TRAIN
        self._interactive_input = InteractiveInput(
            self.source_encoder,
            directory.user_factor_names,
            Path(cfg.templates) if cfg.templates else None,
        )
        self._model_overrides = ModelOverrides(invocation)
        self._save_directory = SaveDirectory(cfg)
        self._model: BaseFairseqModel | None = None
        self._validation_generators: dict[BaseFairseqModel, TranslationGenerator] = {}

    @cached_property
    def _validation_metrics(self) -> ValidationMetrics:
        """Built on first use, so that decoding ignores a checkpoint's validation options."""
        return ValidationMetrics(self.cfg, self.directory)

    @classmethod
    def setup_task(cls, cfg: TaggedTranslationConfig, **kwargs: object) -> TaggedTranslationTask:
        install_exception_hook()  # fairseq's commands have no handler for `InputError`
        apply_training_patches()
        install_hub_interface_hook()
        retain_freed_memory()
        path = Path(split_paths(cfg.data)[0])
        directory = open_directory(path, cfg.source_lang, cfg.target_lang, cfg.train_subset)
        # The options in a checkpoint describe a past command.
        invocation = None if kwargs.get("from_checkpoint") else read_invocation(cfg, directory)
        if invocation:
            validate_flags(invocation)
            validate_checkpoint_flags(invocation)
            if invocation.command is Command.GENERATE and isinstance(directory, DatasetDirectory):
                install_text_scorer(cfg, directory)
        validate_preparation(cfg, directory)
        cfg.source_lang, cfg.target_lang = directory.paths.src, directory.paths.tgt
        return cls(cfg, directory, invocation)

    def load_dataset(
        self, split: str, epoch: int = 1, combine: bool = False, **kwargs: object
    ) -> None:
        if self._is_training and split == self.cfg.train_subset:
            self._save_directory.acquire_lock()
            dataset = build_training_dataset(self.cfg, self.directory, epoch, combine=combine)
        else:
            # A loss or a reference's score needs the stored sources, which have no surrogates.
            is_translating = (
                self._invocation is not None
                and self._invocation.command is Command.GENERATE
                and not get_run_option(self.cfg, "generation.score_reference")
            )
            encoder = self.source_encoder
            uses_raw_text = is_translating or encoder.has_user_resources or self.cfg.templates
            dataset = build_inference_dataset(
                self.cfg, self.directory, encoder if uses_raw_text else None, split, combine=combine
            )
        self.datasets[split] = dataset

    def get_batch_iterator(self, dataset: TaggedDataset, **options: Any) -> EpochBatchIterator:
        # Collating a batch is faster than receiving it from a worker, and workers would compete
        # for the cores. The trainer's `max_positions` includes --max-tokens, which must not
        # cause a pair to be skipped.
        options |= {"num_workers": 0, "data_buffer_size": 0, "max_positions": self.max_positions()}
        iterator = super().get_batch_iterator(dataset, **options)
        if dataset.training and iterator.next_epoch_idx == 1:
            warn_of_unfinished_warmup(self.cfg, len(iterator))
        return iterator

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> BaseFairseqModel:
        if from_checkpoint:
            self._model_overrides.apply_to_config(cfg)
            upgrade_model_config(cfg)
        elif not (self.cfg.start_from or self._save_directory.has_last_checkpoint()):
            # Stored weights fix the options, even those without an effect.
            validate_model_options(list_changed_options(cfg), [cfg], self.model_inputs)
        # `TranslationTask.build_model` would also build a generator for fairseq's BLEU.
        model = self._model = FairseqTask.build_model(self, cfg, from_checkpoint)
        validate_model_compatibility(cfg, model, self.directory, from_checkpoint=from_checkpoint)
        if not from_checkpoint:
            self._validate_model_flags([model])
            if self.cfg.start_from:
                load_pretrained_weights(Path(self.cfg.start_from), model, self.directory)
        return model

    def _validate_model_flags(self, models: Sequence[BaseFairseqModel]) -> None:
        if self._invocation:
            validate_flags(replace(self._invocation, models=models))
            self._model_overrides.validate_keys(self.model_inputs)

    def build_criterion(self, cfg: Any, **options: bool) -> FairseqCriterion:
        return select_criterion(super().build_criterion(cfg, **options), self._model)

    def optimizer_step(self, optimizer: Any, model: BaseFairseqModel, update_num: int) -> None:
        super().optimizer_step(optimizer, model, update_num)
        if update_num % _MEMORY_RELEASE_INTERVAL_UPDATES == 0:
            release_freed_memory()

    def train_step(
        self, *args: Any, ema_model: BaseFairseqModel | None = None, **kwargs: Any
    ) -> tuple[Tensor, int, dict[str, Any]]:
        """Drop `ema_model`, which only validation uses."""
        return super().train_step(*args, **kwargs)

    def begin_valid_epoch(self, epoch: int, model: BaseFairseqModel) -> None:
        self._validation_metrics.reset_subsets()

    def valid_step(
        self,
        sample: Sample,
        model: BaseFairseqModel,
        criterion: FairseqCriterion,
        ema_model: BaseFairseqModel | None = None,
    ) -> tuple[Tensor, int, dict[str, Any]]:
        model = model if ema_model is None else ema_model
        truncated_sample = truncate_sample(sample, *self.max_positions())
        loss, sample_size, log = FairseqTask.valid_step(self, truncated_sample, model, criterion)
        if (metrics := self._validation_metrics).needs_translation:
            model = unwrap_model(model)
            generator = self._get_validation_generator(model)
            nbest_lists = self.inference_step(generator, [model], sample)
            log |= metrics.compute_batch_counts(
                [best["tokens"] for best, *_ in nbest_lists], sample
            )
        return loss, sample_size, log

    def reduce_metrics(
        self, logging_outputs: Sequence[Mapping[str, Any]], criterion: FairseqCriterion
    ) -> None:
        FairseqTask.reduce_metrics(self, logging_outputs, criterion)
        self._validation_metrics.log_scores(logging_outputs)

    def post_validate(self, model: BaseFairseqModel, stats: Mapping[str, Any], _: object) -> None:
        if save_path := self._save_directory.locked_path:
            self._validation_metrics.record_scores(save_path / VALIDATION_LOG_FILENAME, stats)

    def get_checkpoint_dict(self) -> dict[str, dict[str, float]]:
        return {type(self).__name__: get_early_stopping_state()}

    def set_checkpoint_dict(self, state: dict[str, float]) -> None:
        restore_early_stopping_state(state)

    def build_generator(self, models: Sequence[BaseFairseqModel], args: Any, **options: Any) -> Any:
        """Pass `options` on to `generation.factory.build_generator`."""
        if not self._is_training:
            self._validate_model_flags(models)
        if getattr(args, "score_reference", False):
            return super().build_generator(models, args)
        return build_generator(
            models,
            args,
            self.directory,
            self.source_encoder.find_term_token_ids,
            max_source_length=self.cfg.max_source_positions,
            fairseq_search=self.cfg.fairseq_search,
            **options,
        )

    def inference_step(
        self,
        generator: Any,
        models: Sequence[BaseFairseqModel],
        sample: Sample,
        prefix_tokens: Tensor | None = None,
        constraints: Tensor | None = None,
    ) -> list[list[dict[str, Any]]]:
        """Translate the raw lines of `sample` if it has them, and otherwise its token ids."""
        src_tokens = sample["net_input"]["src_tokens"]
        lines = sample.get("lines") or self._interactive_input.find_lines(src_tokens)
        if not (
            lines
            and isinstance(generator, TranslationGenerator)
            and isinstance(self.directory, DatasetDirectory)
        ):
            return super().inference_step(generator, models, sample, prefix_tokens, constraints)
        translator = LineTranslator(generator, models, self.directory)
        nbest = get_run_option(self.cfg, "generation.nbest") or 1
        with torch.no_grad():
            results = translator.translate_lines(
                lines, prefix_tokens, constraints, nbest=nbest, max_tokens=None
            )
        if "lines" in sample and not self._is_training:
            replace_printed_inputs(self.directory, sample)
        return [[convert_translation(self.directory, item) for item in items] for items in results]

    def _get_validation_generator(self, model: BaseFairseqModel) -> TranslationGenerator:
        if model not in self._validation_generators:
            self._validation_generators[model] = self.build_generator(
                [model], self._validation_metrics.search_options, constrained=False
            )
        return self._validation_generators[model]

    def build_bpe(self, args: Any) -> Any:
        if isinstance(self.directory, DatasetDirectory):
            return self.directory.text_processor
        return super().build_bpe(args)

    def get_interactive_tokens_and_lengths(
        self, lines: Sequence[str], encode_fn: Callable[[str], str]
    ) -> tuple[list[TokenIds], list[int]]:
        sources = self._interactive_input.encode_lines(lines, encode_fn)
        return sources, list(map(len, sources))

    def build_dataset_for_inference(
        self,
        src_tokens: Sequence[TokenIds | Tensor],
        src_lengths: Sequence[int],
        constraints: Tensor | None = None,
    ) -> TaggedDataset:
        return TaggedDataset(list(map(np.asarray, src_tokens)), constraints=constraints)
