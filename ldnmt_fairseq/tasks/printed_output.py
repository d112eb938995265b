"""Token ids for which fairseq's commands print exact text.

The commands print `bpe.decode(dictionary.string(token_ids))`. The text processor normalizes what
it decodes, except the subwords that follow `LITERAL_MARKER`.
"""

from typing import Any

import torch

from ldnmt_fairseq.data.batching import Sample, pad_batch
from ldnmt_fairseq.data.directory import DatasetDirectory
from ldnmt_fairseq.generation.line_translator import Translation
from ldnmt_fairseq.utils.array_types import TokenIds


def convert_translation(directory: DatasetDirectory, translation: Translation) -> dict[str, Any]:
    """Return fairseq's hypothesis, with the final text after the model's tokens if it differs."""
    fields = translation.hypothesis.to_dict()
    if directory.decode_target(fields["tokens"]) != translation.text:
        literal_ids = torch.from_numpy(_encode_target(directory, translation.text))
        fields["tokens"] = torch.cat([fields["tokens"][:-1].cpu(), literal_ids])
    if fields["alignment"] is None:
        fields["alignment"] = []  # --print-alignment iterates over it, also for a copied line
    return fields


def replace_printed_inputs(directory: DatasetDirectory, sample: Sample) -> None:
    """Make fairseq-generate print the raw source and reference of each line of a decoded batch."""
    if texts := [line.protected.text for line in sample["lines"] if line.protected]:
        vocabulary = directory.source_vocabulary
        tokenizer = directory.text_processor.source_tokenizer
        sources = [tokenizer.tokenize_literal_text(text, vocabulary) for text in texts]
        sample["net_input"]["src_tokens"] = pad_batch(
            list(map(vocabulary.encode_subwords, sources))
        )
    if references := sample.get("references"):
        sample["target"] = pad_batch([_encode_target(directory, text) for text in references])


def _encode_target(directory: DatasetDirectory, text: str) -> TokenIds:
    vocabulary, tokenizer = directory.target_vocabulary, directory.text_processor.target_tokenizer
    return vocabulary.encode_subwords(tokenizer.tokenize_literal_text(text, vocabulary))
