#!/usr/bin/env bash
# usage: check_installs.sh [CHECK]...
# Install the committed code into a new virtual environment, then train and translate outside the
# checkout. Each check downloads torch, so `make test` does not run this script.
#
#   wheel    a built wheel, on python3.14
#   git      a git URL, on python3.15
set -euo pipefail
repository_root=$(cd "$(dirname "$0")/.." && pwd)
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
cd "$work_directory"
git clone --quiet "$repository_root" clone

create_environment() {
    "$1" -m venv --clear --upgrade-deps env
}

install_package() {
    env/bin/pip install --quiet --constraint clone/constraints.txt "$@"
}

run_smoke_test() (
    PATH=$work_directory/env/bin:$PATH
    cd "$(mktemp -d -p "$work_directory")"
    size_flags=(--encoder-embed-dim 16 --max-update 4)
    task_flags=(--user-dir ldnmt_fairseq --task tagged_translation)
    ldnmt sample my
    ldnmt run --src zh --tgt vi --train my/train --dev my/dev --test my/test --out run -- "${size_flags[@]}"
    ldnmt report run --out report.html
    fairseq-train run/data "${task_flags[@]}" --arch tagged_transformer --optimizer fused_adam \
        --max-tokens 512 "${size_flags[@]}"
    fairseq-generate run/data "${task_flags[@]}" --path checkpoints/checkpoint_last.pt >generated
    [[ $(grep -c '^D-' generated) == 100 ]]
)

(($#)) || set -- wheel git
for check; do
    case $check in
        wheel)
            create_environment python3.14
            env/bin/pip wheel --quiet --no-deps --wheel-dir wheels ./clone
            install_package wheels/*.whl
            ;;
        git) create_environment python3.15; install_package "git+file://$work_directory/clone" ;;
        *) echo "unknown check '$check'. Choices: wheel git" >&2 && exit 2 ;;
    esac
    run_smoke_test >"$check.log"
    echo "passed: $check"
done
