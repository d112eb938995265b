#!/usr/bin/env bash
# usage: similarity.sh [OPTION]... CORPUS OUT [-- FAIRSEQ FLAGS]
# Run the system comparison and the studies of the Thai-Lao paper.
# The results are OUT/DIRECTION/similarity.{txt,html} and one SVG plot per study.
# CORPUS is a directory with {train,dev,test}.{th,lo}, or the output of get_alt.sh.
# Repeat the command to resume: completed steps are skipped.
#
#   --direction th-lo     or lo-th, or any pair of related languages
#   --preset tuned        or paper
#   --systems A,B,...     p-values are relative to the baseline. Default: code-switch, term-append,
#                         constrained and similarity, plus transformer-bt with --mono.
#                         With --mono, similarity-bt is also available.
#   --studies A,B,...     default: order, pairs, corruption, beta and time; "" runs none
#   --lexicon FILE        merged with the induced lexicon; repeatable
#   --mono FILE           monolingual target text for back-translation
#   --contrast zh         a third language of the corpus, for the word order study
#   --betas A,B,...       default: 0.1,0.3,0.5,0.7,0.9
#   --baseline-updates N  the number of updates for the baseline and each system (default: 1200)
#   --updates N           the number of updates for each beta, warm-started from the baseline
direction=th-lo
system_list=default
extra_options="--lexicon --studies --mono --contrast --betas"
source "$(dirname "$0")/experiment.sh"

mono_path=$(get_option_values --mono)
if [[ $system_list == default ]]; then
    systems=(code-switch term-append constrained similarity ${mono_path:+transformer-bt})
fi
require_systems code-switch term-append constrained similarity \
    ${mono_path:+transformer-bt similarity-bt}
studies=" ${option_values[--studies]-order,pairs,corruption,beta,time} "
studies=${studies//[,$'\n']/ }
# shellcheck disable=SC2086 # one argument for each study
require_choices study "order pairs corruption beta time" $studies
betas=$(get_option_values --betas)
read -ra betas <<<"$(tr , ' ' <<<"${betas:-0.1,0.3,0.5,0.7,0.9}")"
for beta in "${betas[@]}"; do
    [[ $beta =~ ^(0|0?\.[0-9]+|1(\.0*)?)$ ]] ||
        exit_with_error "--betas must be from 0 to 1, got '$beta'"
done
[[ -z $mono_path || -s $mono_path ]] || exit_with_error "--mono $mono_path is missing or empty"
# Override each system's default, so that all train for the same number of updates.
baseline_flags=(--max-update 1200 "${baseline_flags[@]}")

# run_study NAME ARGUMENT...: run `ldnmt study` if --studies contains NAME.
run_study() {
    [[ $studies == *" $1 "* ]] || return 0
    printf '\nStudy: %s\n' "$1"
    ldnmt study "$@" --plot "$output_directory/$1.svg"
}

# This study needs no model, and fails if the corpus lacks the --contrast language.
mkdir -p "$output_directory"
contrast_language=$(get_option_values --contrast)
# shellcheck disable=SC2086 # an empty value must expand to no argument
order_table=$(run_study order --src "$src" --tgt "$tgt" $contrast_language "${train_flags[@]}")

train_baseline
for system in "${systems[@]}"; do
    options=(--system "${system%-bt}")
    [[ $system != transformer-bt ]] && options+=("${lexicon_flags[@]}")
    if [[ $system == *-bt ]]; then
        reverse_run=${directories[1]}/$tgt-$src/similarity
        [[ -d $reverse_run/model ]] ||
            ldnmt run --src "$tgt" --tgt "$src" "${data_flags[@]}" --preset "$preset" \
                --system similarity --out "$reverse_run" -- "${baseline_flags[@]}"
        options+=(--back-translate "$reverse_run/model" "$mono_path")
    fi
    if [[ $system == constrained ]]; then
        # Only the search differs, so a learning rate of 0 preserves the baseline's weights.
        run_system "$system" "${options[@]}" --start-from "$output_directory/baseline/model" \
            -- "$@" --max-update 1 --lr 0
    else
        run_system "$system" "${options[@]}" -- "${baseline_flags[@]}"
    fi
done
beta_runs=()
if [[ $studies == *" beta "* ]]; then
    shared_flags=("${system_flags[@]}")
    for beta in "${betas[@]}"; do
        system_flags=("${shared_flags[@]}" --beta "$beta")
        warm_start_system "beta-$beta" --system similarity "${lexicon_flags[@]}"
        beta_runs+=("$output_directory/beta-$beta")
    done
fi

{
    printf 'Systems\n'
    run_directories=("${systems[@]/#/$output_directory/}")
    ldnmt score --lang "$tgt" --ref "$reference_path" --paired \
        "$output_directory/baseline/test.hyp" "${run_directories[@]/%//test.hyp}"
    printf '%s\n' "$order_table"
    if [[ -d $output_directory/similarity/model ]]; then
        run_study pairs "$output_directory/similarity"
        run_study corruption "$output_directory/similarity"
    fi
    run_study beta "${beta_runs[@]}"
    run_study time "$output_directory/baseline" "${run_directories[@]}"
} | tee "$output_directory/similarity.partial"
mv "$output_directory/similarity".{partial,txt}
write_report "$output_directory/baseline" "${systems[@]/#/$output_directory/}"
