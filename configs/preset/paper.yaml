# @package _global_
# The modifier-symmetry paper's settings. It specifies no schedule, so base.yaml's applies.
# Unlike in the paper, the source and target embeddings are separate: the vocabularies barely
# overlap, hints use the decoder's embeddings, and a joint softmax would take over twice as long.

task:
  whole_words: true
  subword_dropout: 0.0
  eval_bleu_args: '{"beam": 4}'

model:
  dropout: 0.1
  word_dropout: 0.0
  post_norm: true
  copy_attention: false

optimizer:
  weight_decay: 0.0

optimization:
  lr: [0.001]

dataset:
  max_tokens: null
  batch_size: 128
  validate_interval_updates: 1000

checkpoint:
  save_interval_updates: 1000
  keep_best_checkpoints: 1
