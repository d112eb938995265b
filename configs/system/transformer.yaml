# @package _global_
# The baseline: no source annotation.

task:
  method: plain
