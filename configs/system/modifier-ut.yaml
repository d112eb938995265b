# @package _global_
# Each modifier block is followed by its translation, with one tag for each side.

task:
  method: modifier-ut

model:
  copy_attention: true
