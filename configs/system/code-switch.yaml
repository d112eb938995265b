# @package _global_
# Some source words are replaced by their translations. Follows a glossary.

task:
  method: code-switch

model:
  copy_attention: true
