# @package _global_
# The baseline, with the lexicon's translations of the rarest words as hard constraints.

task:
  method: constrained
