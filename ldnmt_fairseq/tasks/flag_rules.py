"""The classification of every flag of fairseq-train, fairseq-generate and fairseq-interactive.

A flag is either in `ACCEPTED_FLAGS`, or in one or more `FLAG_RULES` that state when it would have
no effect. A unit test fails if a field of fairseq's config dataclasses is in neither.
"""

from collections.abc import Callable
from typing import NamedTuple

from fairseq.dataclass.configs import GenerationConfig

from ldnmt_fairseq.artifacts.directories import ORACLE_SUFFIX
from ldnmt_fairseq.artifacts.validation_log import LOSS_METRICS, TRANSLATION_METRICS
from ldnmt_fairseq.models.compatibility import is_plugin_model
from ldnmt_fairseq.tasks.invocation import Command, Invocation


class FlagRule(NamedTuple):
    """Rejects a flag that is set while `is_violated` holds."""

    flags: str
    """Separated by whitespace."""
    reason: str
    """Completes a sentence that begins with the flag. `{value}` is replaced by its value."""
    is_violated: Callable[[Invocation], bool] = lambda _: True


def _require_command(flags: str, *commands: Command, remedy: str = "remove it") -> FlagRule:
    names = " and ".join(command.value for command in commands)
    reason = f"takes effect only in {names}; {remedy}"
    return FlagRule(flags, reason, lambda invocation: invocation.command not in commands)


def _require_flag(flags: str, *alternatives: str) -> FlagRule:
    reason = f"has no effect without {' or '.join(alternatives)}"
    return FlagRule(flags, reason, lambda invocation: not invocation.has_flag(*alternatives))


def _exclude_flag(flags: str, other_flag: str) -> FlagRule:
    reason = f"has no effect with {other_flag}; remove one of them"
    return FlagRule(flags, reason, lambda invocation: invocation.has_flag(other_flag))


def _exclude_value(flag: str, value: str, reason: str) -> FlagRule:
    return FlagRule(flag, f"{value} {reason}", lambda invocation: invocation.flags[flag] == value)


def _require_probability(flag: str) -> FlagRule:
    reason = "must be between 0 and 1, got {value}"
    return FlagRule(flag, reason, lambda invocation: not 0 <= invocation.flags[flag] <= 1)


def _get_beam_size(invocation: Invocation) -> int:
    return invocation.flags.get("--beam", GenerationConfig.beam)


_EFFECTIVE_FLAGS = """
    --data --source-lang --target-lang --user-dir --seed --no-seed-provided --cpu --fp16
    --memory-efficient-fp16 --max-tokens --batch-size --dataset-impl --train-subset
    --max-source-positions --checkpoint-suffix --path --fairseq-search
"""
# These control speed, memory, process layout or logging, so no result depends on ignoring them.
_PERFORMANCE_FLAGS = """
    --no-progress-bar --log-interval --log-format --reset-logging --suppress-crashes --profile
    --empty-cache-freq --all-gather-list-size --on-cpu-convert-precision --use-plasma-view
    --plasma-path --num-workers --data-buffer-size --required-batch-size-multiple
    --required-seq-len-multiple --left-pad-source --no-beamable-mm --distributed-world-size
    --distributed-num-procs --distributed-rank --distributed-backend --distributed-init-method
    --distributed-port --distributed-no-spawn --device-id --nprocs-per-node --bucket-cap-mb
    --fix-batches-to-gpus --find-unused-parameters --gradient-as-bucket-view --fast-stat-sync
    --heartbeat-timeout --broadcast-buffers
"""
# Where the task does not read these, it already does what they request: it accepts dev and test
# sentences of any length, rebuilds the batches in each epoch, and joins prepared subwords.
_REDUNDANT_FLAGS = """
    --skip-invalid-size-inputs-valid-test --max-target-positions --update-epoch-batch-itr
    --post-process
"""
ACCEPTED_FLAGS = (_EFFECTIVE_FLAGS + _PERFORMANCE_FLAGS + _REDUNDANT_FLAGS).split()

_LOSS_SCALE_FLAGS = """
    --fp16-no-flatten-grads --fp16-init-scale --fp16-scale-window --fp16-scale-tolerance
    --threshold-loss-scale
"""
_AMP_FLAGS = " --amp-batch-retries --amp-init-scale --amp-scale-window "
_EMA_FLAGS = """
    --ema-decay --ema-start-update --ema-seed-model --ema-update-freq --ema-fp32 --uses-ema
"""
_BMUF_FLAGS = """
    --block-lr --block-momentum --global-sync-iter --warmup-iterations --use-nbm --average-sync
"""
_TRAINING_FLAGS = f"""
    --log-file --aim-repo --aim-run-hash --tensorboard-logdir --wandb-project --azureml-logging
    --amp --min-loss-scale --ddp-comm-hook --zero-sharding --store-ema --use-bmuf
    --valid-subset --combine-valid-subsets --ignore-unused-valid-subsets --validate-interval
    --validate-interval-updates --validate-after-updates --fixed-validation-seed
    --disable-validation --max-tokens-valid --batch-size-valid --max-valid-steps --curriculum
    --grouped-shuffling --update-ordered-indices-seed
    --criterion --optimizer --lr-scheduler --force-anneal --lr-shrink --warmup-updates
    --max-epoch --max-update --stop-time-hours --clip-norm --sentence-avg --update-freq --lr
    --stop-min-lr --skip-remainder-batch --debug-param-names
    --save-dir --restore-file --continue-once --finetune-from-model --reset-dataloader
    --reset-lr-scheduler --reset-meters --reset-optimizer --optimizer-overrides --save-interval
    --save-interval-updates --keep-interval-updates --keep-interval-updates-pattern
    --keep-last-epochs --keep-best-checkpoints --no-save --no-epoch-checkpoints
    --no-last-checkpoints --no-save-optimizer-state --best-checkpoint-metric
    --maximize-best-checkpoint-metric --patience --load-checkpoint-on-all-dp-ranks
    --write-checkpoints-asynchronously
    --upsample-primary --subword-dropout --phrase-exchange --start-from --eval-bleu
    --eval-bleu-args --eval-bleu-detok --eval-bleu-detok-args --eval-tokenized-bleu
    --eval-bleu-remove-bpe --eval-bleu-print-samples
    {_LOSS_SCALE_FLAGS} {_AMP_FLAGS} {_EMA_FLAGS} {_BMUF_FLAGS}
"""
_SEARCH_FLAGS = """
    --beam --max-len-a --max-len-b --min-len --match-source-len --unnormalized --lenpen --unkpen
    --no-repeat-ngram-size --sampling --sampling-topk --sampling-topp --temperature
    --diverse-beam-groups --diverse-beam-strength --diversity-rate
"""
_STRATEGY_FLAGS = (
    "--sampling",
    "--diverse-beam-groups",
    "--diversity-rate",
    "--match-source-len",
    "--constraints",
)
_DECODING_COMMANDS = Command.GENERATE, Command.INTERACTIVE

_UNSUPPORTED_RULES = (
    FlagRule("--memory-efficient-bf16 --bf16", "is for TPUs; use --precision bf16"),
    FlagRule("--tpu --num-batch-buckets", "is for TPUs, which tagged_translation does not support"),
    FlagRule(
        """--model-parallel-size --pipeline-model-parallel --pipeline-balance --pipeline-devices
        --pipeline-chunks --pipeline-encoder-balance --pipeline-encoder-devices
        --pipeline-decoder-balance --pipeline-decoder-devices --pipeline-checkpoint
        --no-reshard-after-forward --fp32-reduce-scatter --cpu-offload --use-sharded-state
        --not-fsdp-flatten-parameters""",
        "is for a model that is sharded across devices, which tagged_translation does not support",
    ),
    _exclude_value("--ddp-backend", "fully_sharded", "is not supported; use pytorch_ddp"),
    FlagRule("--quantization-config-path", "is not supported; --precision auto decodes in int8"),
    FlagRule("--load-alignments", "is not supported: tagged_translation loads no alignments"),
    _exclude_value(
        "--criterion",
        "label_smoothed_cross_entropy_with_alignment",
        "is not supported: tagged_translation loads no alignments",
    ),
    FlagRule("--left-pad-target", "is not supported: tagged_translation pads on the right"),
    FlagRule(
        "--truncate-source",
        "is not supported: training skips pairs over --max-source-positions, and decoding splits "
        "long lines",
    ),
    FlagRule(
        "--replace-unk",
        "is not supported; subwords from `ldnmt prepare` never give <unk>, and --unkpen penalizes "
        "it on other data",
    ),
    FlagRule(
        "--num-shards --shard-id",
        "is ignored by fairseq; fairseq-generate shards its input by --distributed-world-size and "
        "--distributed-rank",
    ),
    FlagRule("--sacrebleu", "is ignored by fairseq; use --scoring sacrebleu, or `ldnmt score`"),
    FlagRule("--no-early-stop", "is ignored by fairseq; remove it"),
    FlagRule(
        "--beam-mt --max-len-a-mt --max-len-b-mt --lenpen-mt --eos-token",
        "is for speech translation; remove it",
    ),
    FlagRule(
        """--print-step --iter-decode-eos-penalty --iter-decode-max-iter
        --iter-decode-force-max-iter --iter-decode-with-beam --iter-decode-with-external-reranker
        --retain-iter-history --decoding-format""",
        "is for non-autoregressive models; remove it",
    ),
    FlagRule(
        "--output-word-probs --output-word-stats --context-window --softmax-batch",
        "is for fairseq-eval-lm; remove it",
    ),
)

_COMMAND_RULES = (
    _require_command(_TRAINING_FLAGS, Command.TRAIN),
    _require_command("--arch", Command.TRAIN, remedy="set model options with --model-overrides"),
    _require_command(
        _SEARCH_FLAGS, *_DECODING_COMMANDS, Command.VALIDATION, remedy="use --eval-bleu-args"
    ),
    _require_command(
        """--glossary --memory --templates --model-overrides --checkpoint-shard-count --nbest
        --print-alignment --retain-dropout --retain-dropout-modules""",
        *_DECODING_COMMANDS,
    ),
    _require_command(
        """--gen-subset --quiet --results-path --score-reference --prefix-size --lm-path
        --lm-weight --scoring --pad --eos --unk""",
        Command.GENERATE,
    ),
    _require_command("--constraints --buffer-size --input", Command.INTERACTIVE),
    FlagRule(
        "--print-alignment",
        "soft takes effect only in fairseq-generate; use hard",
        lambda invocation: (
            invocation.command is Command.INTERACTIVE
            and invocation.flags["--print-alignment"] == "soft"
        ),
    ),
)

_TRAINING_RULES = (
    _require_flag(_LOSS_SCALE_FLAGS, "--fp16"),
    _require_flag(_AMP_FLAGS, "--amp"),
    _require_flag("--min-loss-scale", "--fp16", "--amp"),
    _require_flag(_EMA_FLAGS, "--store-ema"),
    _require_flag(_BMUF_FLAGS, "--use-bmuf"),
    _require_flag("--aim-run-hash", "--aim-repo"),
    _require_flag("--keep-interval-updates-pattern", "--keep-interval-updates"),
    _require_flag("--eval-bleu-detok-args", "--eval-bleu-detok"),
    FlagRule(
        "--slowmo-momentum --slowmo-base-algorithm --localsgd-frequency",
        "has no effect without --ddp-backend slowmo",
        lambda invocation: invocation.flags.get("--ddp-backend") != "slowmo",
    ),
    _exclude_flag("--start-from", "--finetune-from-model"),
    _exclude_flag("--valid-subset", "--combine-valid-subsets"),
    _require_probability("--subword-dropout"),
    _require_probability("--phrase-exchange"),
    FlagRule(
        "--upsample-primary",
        "must be at least 1, got {value}",
        lambda invocation: invocation.flags["--upsample-primary"] < 1,
    ),
    FlagRule(
        "--valid-subset",
        "{value} would select the checkpoint on inputs that contain words of their references; "
        "list another subset first, as in valid,valid_oracle",
        lambda invocation: invocation.flags["--valid-subset"].split(",")[0].endswith(ORACLE_SUFFIX),
    ),
    FlagRule(
        "--best-checkpoint-metric",
        "{value} would select the lowest score; add --maximize-best-checkpoint-metric",
        lambda invocation: (
            invocation.flags["--best-checkpoint-metric"] in TRANSLATION_METRICS
            and not invocation.has_flag("--maximize-best-checkpoint-metric")
        ),
    ),
    FlagRule(
        "--maximize-best-checkpoint-metric",
        "would select the highest loss; remove it, or set --best-checkpoint-metric bleu",
        lambda invocation: invocation.flags.get("--best-checkpoint-metric", "loss") in LOSS_METRICS,
    ),
)

_SEARCH_RULES = (
    _exclude_flag(f"{_SEARCH_FLAGS} --nbest --prefix-size --lm-path", "--score-reference"),
    _exclude_flag("--lenpen", "--unnormalized"),
    _exclude_flag("--sampling-topk", "--sampling-topp"),
    _require_flag("--sampling-topk --sampling-topp", "--sampling"),
    _require_flag("--diverse-beam-strength", "--diverse-beam-groups"),
    _require_flag("--lm-weight", "--lm-path"),
    _require_flag("--lm-path", "--lm-weight"),
    _require_flag("--retain-dropout-modules", "--retain-dropout"),
    FlagRule(
        " ".join(_STRATEGY_FLAGS),
        f"selects a search strategy; set only one of {', '.join(_STRATEGY_FLAGS)}",
        lambda invocation: sum(map(invocation.has_flag, _STRATEGY_FLAGS)) > 1,
    ),
    FlagRule(
        "--beam",
        "must be at least 1, got {value}",
        lambda invocation: invocation.flags["--beam"] < 1,
    ),
    FlagRule(
        "--temperature",
        "must be greater than 0, got {value}",
        lambda invocation: invocation.flags["--temperature"] <= 0,
    ),
    FlagRule(
        "--diverse-beam-groups",
        "must be a positive divisor of --beam, got {value}",
        lambda invocation: (
            (group_count := invocation.flags["--diverse-beam-groups"]) < 1
            or _get_beam_size(invocation) % group_count > 0
        ),
    ),
    FlagRule(
        "--nbest",
        "must not exceed --beam, got {value}; raise --beam",
        lambda invocation: invocation.flags["--nbest"] > _get_beam_size(invocation),
    ),
)

_DATA_AND_MODEL_RULES = (
    FlagRule(
        "--method --whole-words",
        "has no effect on data from fairseq-preprocess; remove it, or use `ldnmt prepare`",
        lambda invocation: not invocation.has_prepared_data,
    ),
    FlagRule(
        "--optimizer",
        "muon would apply only Adam to fairseq's architectures; use fused_adam",
        lambda invocation: (
            invocation.flags["--optimizer"] == "muon"
            and not all(map(is_plugin_model, invocation.models))
        ),
    ),
    FlagRule(
        "--bpe --tokenizer --eval-bleu-detok",
        "is for data from fairseq-preprocess; data from `ldnmt prepare` includes a tokenizer and "
        "subword model",
        lambda invocation: invocation.has_prepared_data,
    ),
    FlagRule(
        "--unkpen",
        "has no effect on data from `ldnmt prepare`, where the search never outputs <unk>",
        lambda invocation: (
            invocation.has_prepared_data
            and not invocation.has_flag("--prefix-size", "--constraints")
        ),
    ),
    FlagRule(
        "--print-alignment",
        "is not supported with --score-reference on data with source tags",
        lambda invocation: (
            invocation.has_source_factors and invocation.has_flag("--score-reference")
        ),
    ),
    FlagRule(
        "--retain-dropout-modules",
        "names modules of fairseq's architectures; remove it to retain all dropout",
        lambda invocation: any(map(is_plugin_model, invocation.models)),
    ),
    FlagRule(
        "--precision",
        "{value} has no effect on fairseq's architectures; use --fp16",
        lambda invocation: (
            invocation.flags["--precision"] != "fp32"
            and not all(map(is_plugin_model, invocation.models))
        ),
    ),
)

FLAG_RULES = (
    *_UNSUPPORTED_RULES,
    *_COMMAND_RULES,
    *_TRAINING_RULES,
    *_SEARCH_RULES,
    *_DATA_AND_MODEL_RULES,
)
"""The first violated rule gives the error message."""
