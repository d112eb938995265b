"""Chunk alignment of sentence pairs (Le, Le and Dinh). This package imports no torch.

The steps are in `chunker`, `match_candidates`, `match_resolver`, `projection` and `aligner`.
A word is a token that is not punctuation, and word indices skip punctuation.
"""
