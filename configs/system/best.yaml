# @package _global_
# The default: copyable words, a lexical prior from word alignment, and phrase substitution.

task:
  method: lexical
  phrase_exchange: 0.85

model:
  _name: lexical_transformer
  encoder_layers: 4
  encoder_embed_dim: 224
  encoder_ffn_embed_dim: 384
  activation_fn: swiglu
  halves: "on"
  neighbours: "on"
  head_gates: "on"
  dropout: 0.1
  word_dropout: 0.05
  lenpen_scale: 1.5

optimizer:
  _name: muon

optimization:
  lr: [0.003]
  max_update: 30000

lr_scheduler:
  warmup_updates: 200

# Most of the gain comes from learning rate decay, so early stopping is disabled.
checkpoint:
  patience: -1
