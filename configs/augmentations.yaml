# The augmentations that `ldnmt prepare` applies for each built-in system, in order.
# Hydra rejects keys that fairseq lacks, so they cannot be in system/*.yaml. There, `task.method`
# names the annotators.

best: [name-noise, literal-pairs, lexicon-entries]
code-switch: [aligned-terms, guessed-terms]
modifier-st: [modifier-blocks]
modifier-ut: [modifier-blocks]
similarity: [cognate-variants]
template: [template-noise]
term-append: [aligned-terms, guessed-terms]
