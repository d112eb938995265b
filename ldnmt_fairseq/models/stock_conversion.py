"""Conversion of a plain `tagged_transformer` to an equivalent `--arch transformer` checkpoint."""

import re
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from fairseq import options
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.models.transformer import TransformerModel
from omegaconf import OmegaConf
from torch import Tensor

from ldnmt_fairseq.artifacts.checkpoint import Checkpoint
from ldnmt_fairseq.data.directory import FairseqDirectory
from ldnmt_fairseq.errors import InputError

# A fused projection is split evenly among its space-separated stock modules.
_STOCK_NAMES = {
    r"embedding\.words": "embed_tokens",
    r"self_attention\.output": "self_attn.out_proj",
    r"cross_attention\.output": "encoder_attn.out_proj",
    r"cross_attention\.query": "encoder_attn.q_proj",
    r"self_attention\.query_key_value": "self_attn.q_proj self_attn.k_proj self_attn.v_proj",
    r"cross_attention\.key_value": "encoder_attn.k_proj encoder_attn.v_proj",
    r"feed_forward\.inner": "fc1",
    r"feed_forward\.output": "fc2",
    r"self_norm": "self_attn_layer_norm",
    r"cross_norm": "encoder_attn_layer_norm",
    r"feed_forward_norm": "final_layer_norm",
    r"norm": "layer_norm",
}
_SIZE_OPTIONS = ("layers", "embed_dim", "ffn_embed_dim", "attention_heads")


def convert_to_stock_checkpoint(checkpoint: Checkpoint, directory: FairseqDirectory) -> Checkpoint:
    """Return a checkpoint of fairseq's `translation` task that computes the same logits.

    Args:
        checkpoint: A checkpoint of the plugin.
        directory: The data that it was trained on.

    Raises:
        InputError: fairseq's Transformer cannot express the model.
    """
    config = checkpoint["cfg"]["model"]
    if reason := _describe_unsupported_feature(config, directory):
        raise InputError(f"cannot convert the model to fairseq's Transformer: {reason}")
    flags = _build_stock_flags(config, directory)
    args = options.parse_args_and_arch(options.get_training_parser(), flags)
    task = SimpleNamespace(
        source_dictionary=directory.source_vocabulary, target_dictionary=directory.target_vocabulary
    )
    model = TransformerModel.build_model(args, task)
    model.load_state_dict(_convert_weights(checkpoint["model"], model.state_dict()))
    cfg = convert_namespace_to_omegaconf(args)
    return checkpoint | {
        "cfg": OmegaConf.to_container(cfg, resolve=True, enum_to_str=True),
        "model": model.state_dict(),
    }


def _describe_unsupported_feature(config: Any, directory: FairseqDirectory) -> str | None:
    architecture = config["_name"] if isinstance(config, dict) else config.arch
    if architecture != "tagged_transformer":
        return f"its architecture is {architecture}; only tagged_transformer can be converted"
    if directory.factor_vocabularies:
        return f"it reads the source factors {', '.join(directory.factor_vocabularies)}"
    if directory.source_vocabulary.source_symbol_count < len(directory.source_vocabulary):
        return "its sources contain target-language tokens"
    if config.get("copy_attention"):
        return "it has --copy-attention"
    if (activation := config.get("activation_fn", "relu")) != "relu":
        return f"it has --activation-fn {activation}"
    return None


def _build_stock_flags(config: Mapping[str, Any], directory: FairseqDirectory) -> list[str]:
    flags = [".", "--task=translation", "--arch=transformer", "--share-decoder-input-output-embed"]
    flags += [f"--source-lang={directory.paths.src}", f"--target-lang={directory.paths.tgt}"]
    for side in ("encoder", "decoder"):
        for name in _SIZE_OPTIONS:
            size = config[f"{side}_{name}"]
            size = config[f"encoder_{name}"] if size is None else size
            flags.append(f"--{side}-{name.replace('_', '-')}={size}")
        if not config["post_norm"]:
            flags.append(f"--{side}-normalize-before")
    return flags


def _convert_weights(
    plugin_state: Mapping[str, Tensor], stock_state: Mapping[str, Tensor]
) -> dict[str, Tensor]:
    """Return a replacement for `stock_state`, which is from a model of the same size."""
    state = {key: value for key, value in stock_state.items() if key.endswith(".version")}
    for key, tensor in plugin_state.items():
        for pattern, stock_names in _STOCK_NAMES.items():
            if match := re.fullmatch(rf"(.*)\.{pattern}\.(weight|bias)", key):
                names = stock_names.split()
                for name, chunk in zip(names, tensor.chunk(len(names)), strict=True):
                    state[f"{match[1]}.{name}.{match[2]}"] = chunk
    state["decoder.output_projection.weight"] = state["decoder.embed_tokens.weight"]
    return state
