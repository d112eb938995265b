#!/usr/bin/env bash
# usage: template.sh [OPTION]... CORPUS OUT [-- FAIRSEQ FLAGS]
# Compute Tables 1 and 2 of the template paper, and the scores by fuzzy match score.
# The results are OUT/DIRECTION/template.{txt,html}.
# CORPUS is a directory with {train,dev,test}.{zh,vi}, or the output of get_alt.sh.
# Repeat the command to resume: completed steps are skipped.
#
#   --direction zh-vi     or vi-zh; other pairs support neither block tags nor Table 1
#   --preset tuned        or paper
#   --systems A,B,...     p-values are relative to the first. Default: transformer, soft-prototype,
#                         template-noun, template-verb, template-adjective and template-all.
#                         template-none, which has no block tags, is also available.
#   --baseline-updates N  the number of updates for the baseline
#   --updates N           the number of updates for each system, warm-started from the baseline
default_systems=(transformer soft-prototype template-{noun,verb,adjective,all})
direction=zh-vi
system_list=${default_systems[*]}
source "$(dirname "$0")/experiment.sh"
require_systems "${default_systems[@]}" template-none
require_modifier_blocks '^template-(noun|verb|adjective|all)$'

train_baseline
hints_path=
for system in "${systems[@]}"; do
    if [[ $system == template-* ]]; then
        warm_start_system "$system" --system template --blocks "${system#template-}"
        hints_path=$output_directory/$system/test.hints # all variants retrieve the same templates
    else
        warm_start_system "$system" --system "$system"
    fi
done

{
    print_block_table 'Table 1: modifier blocks in the training set'
    printf '\nTable 2: lowercased scores\n'
    score_systems
    for score_range in ${hints_path:+0-0.2 0.2-0.3 0.3-0.4 0.4-}; do
        printf '\nTemplates with fuzzy match score %s\n' "$score_range"
        score_systems --hints "$hints_path" --closeness "$score_range"
    done
} | tee "$output_directory/template.partial"
mv "$output_directory/template".{partial,txt}
write_report --lowercase "${systems[@]/#/$output_directory/}" "$output_directory/baseline"
