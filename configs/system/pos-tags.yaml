# @package _global_
# The baseline, with each source word's part of speech. Needs a Chinese or Vietnamese source.

task:
  method: pos-tags
