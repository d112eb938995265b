# @package _global_
# Some source words are followed by their translations. Follows a glossary.

task:
  method: term-append

model:
  copy_attention: true
