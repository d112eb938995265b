# The settings of all systems, tuned on the ALT Chinese-Vietnamese dev set.
# `ldnmt train` passes these settings as flags, and fairseq-hydra-train reads them directly.
# A system or a preset states only its differences.

defaults:
  - _self_
  - system: transformer
  - preset: tuned
  - start: scratch

common:
  user_dir: ldnmt_fairseq
  log_interval: 100

task:
  _name: tagged_translation
  data: ???
  subword_dropout: 0.1
  # Greedy search ranks checkpoints at a third of a beam's cost.
  eval_bleu_args: '{"beam": 1}'

model:
  _name: tagged_transformer
  dropout: 0.2
  word_dropout: 0.1

criterion:
  _name: label_smoothed_cross_entropy
  label_smoothing: 0.1

optimizer:
  _name: fused_adam
  weight_decay: 0.05

optimization:
  lr: [0.002]
  clip_norm: 1.0
  max_update: 12000

lr_scheduler:
  _name: polynomial_decay
  warmup_updates: 600
  total_num_update: ${optimization.max_update}

# The intervals are in updates, because an epoch of a small corpus has very few.
dataset:
  max_tokens: 2048
  max_tokens_valid: 8192
  validate_interval: 1000000
  validate_interval_updates: 500

checkpoint:
  save_interval: 1000000
  save_interval_updates: 500
  keep_interval_updates: 1
  no_epoch_checkpoints: true
  keep_best_checkpoints: 5
  best_checkpoint_metric: bleu
  maximize_best_checkpoint_metric: true
  patience: 10

hydra:
  job:
    chdir: false
