# shellcheck shell=bash
# Sourced by the papers' recipes. Parses and validates the options, and defines the functions that
# train a baseline and warm-start systems from it. Before sourcing this file, a recipe sets:
#   direction, system_list  the defaults of --direction and --systems
#   extra_options           the options that it accepts in addition to the shared ones
# A recipe runs every step that can reject its input before it starts the first training.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

exit_with_error() {
    echo "$(basename "$0"): error: $*" >&2
    exit 2
}

supported_options=" --direction --preset --systems --baseline-updates --updates ${extra_options:-} "
preset=tuned
baseline_flags=()
system_flags=()
lexicon_flags=()
oracle_flags=()
directories=()
declare -A option_values=()
while (($#)); do
    case $1 in
        --) shift && break ;;
        -*) [[ $supported_options == *" $1 "* ]] || exit_with_usage ;;
        *) directories+=("$1") && shift && continue ;;
    esac
    [[ $1 == --oracle ]] && oracle_flags=(--oracle) && shift && continue
    (($# > 1)) || exit_with_usage
    [[ -z ${option_values[$1]:-} || $1 == --lexicon || $1 == --gold ]] ||
        exit_with_error "$1 may be given only once"
    [[ $1 != *-updates || $2 =~ ^[1-9][0-9]*$ ]] ||
        exit_with_error "$1 must be a positive integer, got '$2'"
    case $1 in
        --direction) direction=$2 ;;
        --preset) preset=$2 ;;
        --systems) system_list=$2 ;;
        --lexicon) lexicon_flags+=(--lexicon "$2") ;;
        --baseline-updates) baseline_flags=(--max-update "$2") ;;
        --updates) system_flags=(--max-update "$2") ;;
    esac
    option_values[$1]+=$2$'\n'
    shift 2
done
[[ ${#directories[@]} == 2 && $direction == ?*-?* ]] || exit_with_usage
baseline_flags+=("$@")
system_flags+=("$@")
read -ra systems <<<"${system_list//,/ }"

corpus_directory=${directories[0]}
output_directory=${directories[1]}/$direction
src=${direction%-*}
tgt=${direction#*-}
language_flags=(--src "$src" --tgt "$tgt")
if [[ -f $corpus_directory/URL-train.txt ]]; then
    train_flags=(--alt "$corpus_directory")
    held_out_flags=()
else
    train_flags=(--train "$corpus_directory/train")
    held_out_flags=(--dev "$corpus_directory/dev" --test "$corpus_directory/test")
fi
data_flags=("${train_flags[@]}" "${held_out_flags[@]}")
reference_path=$output_directory/baseline/data/test.$direction.$tgt.raw

# get_option_values OPTION: print each value that was passed for OPTION, one per line.
get_option_values() {
    printf %s "${option_values[$1]:-}"
}

# require_choices KIND CHOICES VALUE...: exit unless each VALUE is a word of CHOICES.
require_choices() {
    local value
    for value in "${@:3}"; do
        [[ " $2 " == *" $value "* ]] || exit_with_error "unknown $1 '$value'. Choices: $2"
    done
}

# require_systems CHOICE...: exit if --systems is empty or contains a name that is not a CHOICE.
require_systems() {
    ((${#systems[@]})) || exit_with_error "--systems is empty. Choices: $*"
    require_choices system "$*" "${systems[@]}"
}

# Modifier blocks are defined for Chinese and Vietnamese only.
has_modifier_blocks() {
    [[ ${src%%_*}-${tgt%%_*} =~ ^(zh-vi|vi-zh)$ ]]
}

# require_modifier_blocks PATTERN: exit if a system matches PATTERN but the direction has no blocks.
require_modifier_blocks() {
    local system
    has_modifier_blocks && return
    for system in "${systems[@]}"; do
        [[ ! $system =~ $1 ]] ||
            exit_with_error "system '$system' needs --direction zh-vi or vi-zh, got $direction"
    done
}

# print_block_table TITLE: print the training set's block statistics, if the direction has blocks.
print_block_table() {
    has_modifier_blocks || return 0
    printf '%s\n' "$1"
    {
        ldnmt tag "${language_flags[@]}" "${train_flags[@]}" "${lexicon_flags[@]}" \
            >"$output_directory/blocks.jsonl"
    } 2>&1
}

# run_system NAME ARGUMENT...: call `ldnmt run` on the corpus, with the run directory NAME.
run_system() {
    ldnmt run "${language_flags[@]}" "${data_flags[@]}" --preset "$preset" \
        --out "$output_directory/$1" "${@:2}"
}

train_baseline() {
    # The baseline reads no lexicon, so a malformed one would otherwise fail after its training.
    if ((${#lexicon_flags[@]})); then
        ldnmt lexicon "${language_flags[@]}" "${train_flags[@]}" "${lexicon_flags[@]}" >/dev/null
    fi
    run_system baseline --system transformer -- "${baseline_flags[@]}"
}

# warm_start_system NAME OPTION...: `run_system`, initialized from the baseline's weights.
warm_start_system() {
    run_system "$@" --start-from "$output_directory/baseline/model" -- "${system_flags[@]}"
}

# write_report ARGUMENT...: run `ldnmt report`, naming the page after the recipe.
write_report() {
    ldnmt report "$@" --out "$output_directory/$(basename "$0" .sh | tr _ -).html"
}

# score_systems OPTION...: score each system against the first, including --oracle outputs.
score_systems() {
    local system hypothesis_paths=() oracle_paths=()
    for system in "${systems[@]}"; do
        hypothesis_paths+=("$output_directory/$system/test.hyp")
        if [[ ${#oracle_flags[@]} != 0 && -f $output_directory/$system/test.oracle.hyp ]]; then
            oracle_paths+=("$output_directory/$system/test.oracle.hyp")
        fi
    done
    ldnmt score --lang "$tgt" --ref "$reference_path" --lowercase --paired "$@" \
        "${hypothesis_paths[@]}" "${oracle_paths[@]}" "$output_directory/baseline/test.hyp"
}
