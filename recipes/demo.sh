#!/usr/bin/env bash
# usage: demo.sh DIR
# Train and evaluate a model on the synthetic Chinese-Vietnamese corpus, and write DIR/report.html.
source "$(dirname "$0")/common.sh"
[[ $# == 1 && $1 != -* ]] || exit_with_usage
output_directory=$1
corpus_directory=$output_directory/sample

ldnmt sample "$corpus_directory"
ldnmt run --src zh --tgt vi --out "$output_directory" \
    --train "$corpus_directory/train" --dev "$corpus_directory/dev" \
    --test "$corpus_directory/test" -- \
    --encoder-layers 2 --encoder-embed-dim 96 --encoder-ffn-embed-dim 192 \
    --max-tokens 768 --warmup-updates 50 --max-update 300
ldnmt report "$output_directory" --out "$output_directory/report.html"

printf '\nThe corpus is synthetic, so its scores do not predict those on real text. Examples:\n'
paste "$corpus_directory/test.zh" "$output_directory/test.hyp" | sed -n 1,3p
