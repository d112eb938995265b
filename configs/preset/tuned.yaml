# @package _global_
# The default: subwords, and the settings of base.yaml.

task:
  whole_words: false
