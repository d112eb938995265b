"""Constants that determine how parameters are optimized."""

SCORE_PARAMETER_SCALE = 10.0
"""Multiplies learned attention biases, and thereby their learning rate. Checkpoints assume it."""
MATRIX_PARAM_GROUP = "matrix"
"""The `param_group` of weights that Muon updates. fairseq preserves it in `--fp16` copies."""
