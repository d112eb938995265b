"""Readers of parallel corpora, and the generator of the synthetic sample."""
