"""Untrained models and random batches, for numerical tests."""

import numpy as np
import torch

from ldnmt_fairseq import models
from ldnmt_fairseq.data.dataset import TaggedDataset
from ldnmt_fairseq.data.source_tensor import attach_factors, mark_auxiliary_tokens
from ldnmt_fairseq.data.vocabulary import EOS, FactorVocabulary, Vocabulary
from ldnmt_fairseq.models import config as configs
from ldnmt_fairseq.models.inputs import ModelInputs

VOCABULARY_SIZE = 53
FACTOR_VOCABULARY = FactorVocabulary("abc")
TRANSLATION_TABLE = {f"w{i}": {f"w{i + 1}": 0.5, f"w{i // 2}": 0.3} for i in range(30)}
ARCHITECTURES = {
    "tagged": (models.TaggedTransformer, configs.TaggedTransformerConfig),
    "lexical": (models.LexicalTransformer, configs.LexicalTransformerConfig),
    "template": (models.TemplateTransformer, configs.DualEncoderTransformerConfig),
    "prototype": (models.PrototypeTransformer, configs.DualEncoderTransformerConfig),
    "similarity": (models.SimilarityTransformer, configs.SimilarityTransformerConfig),
}


def build_vocabulary(size=VOCABULARY_SIZE):
    vocabulary = Vocabulary()
    for index in range(size - len(vocabulary)):
        vocabulary.add_symbol(f"w{index}")
    return vocabulary


def needs_auxiliary(arch):
    """Return whether `arch` needs batches with an auxiliary sequence."""
    return arch in ("template", "similarity")


def build_model(factor_count=0, precision="fp32", seed=0, copying=False, arch="tagged", **options):
    """With `copying`, half of the source ids are target-language tokens with copy attention."""
    model_class, config_class = ARCHITECTURES[arch]
    copying |= needs_auxiliary(arch) or arch == "lexical"
    source_vocabulary = target_vocabulary = build_vocabulary()
    if copying:
        source_vocabulary = build_vocabulary(VOCABULARY_SIZE // 2).extend_with_target(
            target_vocabulary
        )
    factor_names = [f"s{index}" for index in range(factor_count)]
    factor_names += ["second"] * needs_auxiliary(arch)
    inputs = ModelInputs(
        source_vocabulary,
        target_vocabulary,
        factor_sizes=dict.fromkeys(factor_names, len(FACTOR_VOCABULARY)),
        precision=precision,
        lexical_table=TRANSLATION_TABLE,
        prototype_table=TRANSLATION_TABLE,
    )
    sizes = {"encoder_embed_dim": 32, "encoder_ffn_embed_dim": 48, "tag_embed_dim": 4}
    options["copy_attention"] = copying
    if arch == "lexical":
        options |= dict.fromkeys(["halves", "neighbours", "head_gates"], "on")
        options["activation_fn"] = "swiglu"
    torch.manual_seed(seed)
    model = model_class.from_config(config_class(**sizes | options), inputs)
    # Parameters that are initialized to constants would conceal errors.
    for name, parameter in model.named_parameters():
        if parameter.dim() == 1 or name.endswith((".scores", ".gates.weight")) or "fusion" in name:
            parameter.data += torch.randn_like(parameter) / 10
    return model.eval()


def increase_eos_probability(model):
    """Make hypotheses end at many different lengths, while some reach the length limit."""
    embeddings = model.decoder.embedding.words.weight.data
    embeddings *= 0.4
    embeddings[EOS] *= 0.5
    model.decoder.norm.bias.data += 1.2 * embeddings[EOS] / embeddings[EOS].norm() ** 2
    return model


def build_dataset(sentence_count, factor_count=0, auxiliary=False):
    """With `auxiliary`, two of three sources have an auxiliary sequence, some in several spans."""
    rng = np.random.default_rng(sentence_count)

    def sample_sentence(factor_count):
        length = rng.integers(1, 30)
        factors = [
            FACTOR_VOCABULARY.encode_tags(rng.choice(list("abc_"), length))
            for _ in range(factor_count)
        ]
        return attach_factors(np.append(rng.integers(4, VOCABULARY_SIZE, length), EOS), factors)

    def add_auxiliary_sequence(source, probability):
        tags = ["_", *rng.choice(["a", "_"], len(source) - 2, p=[probability, 1 - probability])]
        source = source.reshape(len(source), -1)
        factors = [*~source.T[1:], FACTOR_VOCABULARY.encode_tags(tags)]
        return attach_factors(mark_auxiliary_tokens(source[:, 0], tags), factors)

    sources = [sample_sentence(factor_count) for _ in range(sentence_count)]
    targets = [sample_sentence(0) for _ in range(sentence_count)]
    if auxiliary:
        sources = [
            add_auxiliary_sequence(source, index % 3 * 0.4) for index, source in enumerate(sources)
        ]
    return TaggedDataset(sources, targets)


def build_batch(sentence_count, factor_count=0, auxiliary=False):
    dataset = build_dataset(sentence_count, factor_count, auxiliary)
    return dataset.collater(list(range(sentence_count)))
