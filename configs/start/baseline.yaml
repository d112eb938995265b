# @package _global_
# Warm start from a trained model: a shorter schedule with a lower peak.

task:
  start_from: ???

optimization:
  lr: [0.001]
  max_update: 2000

lr_scheduler:
  warmup_updates: 100
