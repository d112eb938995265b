# @package _global_
# Each modifier block is followed by its translation, tagged with parts of speech.

task:
  method: modifier-st

model:
  copy_attention: true
