# @package _global_
# The default: random weights, and the schedule of base.yaml.

task:
  start_from: null
