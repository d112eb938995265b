#!/usr/bin/env bash
# usage: chunk_alignment.sh [OPTION]... CORPUS OUT [-- FAIRSEQ FLAGS]
# Compute Table 1 of the chunk alignment paper, and compare systems trained with and without the
# aligned segments. The results are OUT/DIRECTION/chunk-alignment.{txt,html}.
# CORPUS is a directory with {train,dev,test}.{fr,vi}.
# Repeat the command to resume: completed steps are skipped.
#
#   --direction fr-vi      a source language other than French requires --function-words
#   --preset tuned         or paper
#   --systems A,B          default: transformer,segments; "" computes only Table 1
#   --lexicon FILE         a bilingual lexicon; repeatable (default: induced from the corpus)
#   --treebank FILE        first train the French chunker on this treebank
#   --function-words FILE  use the function-word chunker with this list
#   --gold FILE            gold links for lines of the training set, for Table 1; repeatable
#   --baseline-updates N   the number of updates for the baseline
#   --updates N            the number of updates for each system, warm-started from the baseline
direction=fr-vi
system_list=transformer,segments
extra_options="--lexicon --treebank --function-words --gold"
source "$(dirname "$0")/experiment.sh"
require_choices system "transformer segments" "${systems[@]}"

mkdir -p "$output_directory"
chunker_flags=("${lexicon_flags[@]}")
treebank_path=$(get_option_values --treebank)
if [[ -n $treebank_path ]]; then
    # The name contains the treebank's checksum, so that another treebank trains a new chunker.
    chunker_directory=$output_directory/chunker-$(cksum <"$treebank_path" | tr ' ' -)
    [[ -d $chunker_directory ]] || ldnmt chunker "$treebank_path" --out "$chunker_directory"
    chunker_flags+=(--chunker "$chunker_directory")
fi
if [[ -n $(get_option_values --function-words) ]]; then
    chunker_flags+=(--function-words "$(get_option_values --function-words)")
fi
if [[ " ${systems[*]} " == *" segments "* ]]; then
    # Load the chunker on empty input, so that a missing one fails before the baseline's training.
    ldnmt chunks "${language_flags[@]}" "${chunker_flags[@]}" /dev/null /dev/null
fi

{
    get_option_values --gold | while IFS= read -r gold_path; do
        for align_flag in "" --align; do
            printf '\nTable 1: %s %s\n' "$gold_path" "$align_flag"
            ldnmt chunks "${language_flags[@]}" "${chunker_flags[@]}" $align_flag \
                --gold "$gold_path" "$corpus_directory/train.$src" "$corpus_directory/train.$tgt"
        done
    done
} | tee "$output_directory/chunk-alignment.partial"

if ((${#systems[@]})); then
    train_baseline
    for system in "${systems[@]}"; do
        options=(--system transformer)
        [[ $system == segments ]] && options+=(--add-segments "${chunker_flags[@]}")
        warm_start_system "$system" "${options[@]}"
    done
    for length_range in 0- 0-20 21-; do
        printf '\nReferences of %s words\n' "$length_range"
        score_systems --words "$length_range"
    done | tee -a "$output_directory/chunk-alignment.partial"
    write_report --lowercase "${systems[@]/#/$output_directory/}" "$output_directory/baseline"
fi
mv "$output_directory/chunk-alignment".{partial,txt}
