# @package _global_
# A second encoder reads the translation of the best fuzzy match in the training set.

task:
  method: template

model:
  _name: template_transformer
  copy_attention: true
