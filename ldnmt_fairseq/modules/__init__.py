"""The components of the Transformer.

Hidden states have shape `[rows, model_dim]`, with one row per token of the batch; `batch_layout`
converts between rows and sentences. The attribute names of parameters and submodules are
state-dict keys, and their registration order indexes the optimizer state, so checkpoints depend
on both.
"""
