# @package _global_
# A second encoder reads each source token as the weighted sum of its translations.

task:
  method: soft-prototype

model:
  _name: prototype_transformer
