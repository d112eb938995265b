# @package _global_
# A second encoder reads the source's words, each with its cognate in a related language.

task:
  method: similarity

model:
  _name: similarity_transformer
  copy_attention: true
  dropout: 0.1

# An update takes over twice the baseline's time, and copying converges early.
optimization:
  max_update: 1200

lr_scheduler:
  warmup_updates: 300
