#!/usr/bin/env bash
# usage: modifier_symmetry.sh [OPTION]... CORPUS OUT [-- FAIRSEQ FLAGS]
# Compute Tables 3 to 6 of the modifier symmetry paper.
# The results are OUT/DIRECTION/modifier-symmetry.{txt,html}.
# CORPUS is a directory with {train,dev,test}.{zh,vi}, or the output of get_alt.sh.
# Repeat the command to resume: completed steps are skipped.
#
#   --direction zh-vi     or vi-zh; other pairs support neither the modifier-* systems nor Table 3
#   --preset tuned        or paper
#   --systems A,B,...     p-values are relative to the first. Default: transformer, code-switch,
#                         term-append, modifier-ut, modifier-st, modifier-ut-unverified and
#                         modifier-st-unverified
#   --lexicon FILE        merged with the induced lexicon; repeatable
#   --oracle              also score with hints taken from the references, labeled as oracle
#   --baseline-updates N  the number of updates for the baseline
#   --updates N           the number of updates for each system, warm-started from the baseline
default_systems=(transformer code-switch term-append modifier-{ut,st} modifier-{ut,st}-unverified)
direction=zh-vi
system_list=${default_systems[*]}
extra_options="--lexicon --oracle"
source "$(dirname "$0")/experiment.sh"
require_systems "${default_systems[@]}"
require_modifier_blocks ^modifier-

train_baseline
for system in "${systems[@]}"; do
    options=(--system "${system%-unverified}")
    [[ $system != transformer ]] && options+=("${lexicon_flags[@]}" "${oracle_flags[@]}")
    [[ $system == *-unverified ]] && options+=(--no-verify)
    warm_start_system "$system" "${options[@]}"
done

{
    print_block_table 'Table 3: symmetric blocks in the training set'
    printf '\nTables 4 and 5: lowercased scores\n'
    # shellcheck disable=SC2119 # its options are optional
    score_systems
    printf '\nTable 6: hint words in the output, with the baseline as a control\n'
    for system in "${systems[@]}"; do
        for split in test "${oracle_flags[@]/--/test.}"; do
            [[ -f $output_directory/$system/$split.hints ]] || continue
            ldnmt copied --lang "$tgt" --hints "$output_directory/$system/$split.hints" \
                "$output_directory/$system/$split.hyp" "$output_directory/baseline/test.hyp"
        done
    done
} | tee "$output_directory/modifier-symmetry.partial"
mv "$output_directory/modifier-symmetry".{partial,txt}
write_report --lowercase "${systems[@]/#/$output_directory/}" "$output_directory/baseline"
