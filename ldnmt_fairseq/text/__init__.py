"""Normalization, word segmentation, sentence splitting and subword tokenization."""
