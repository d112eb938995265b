# shellcheck shell=bash
# Sourced by every recipe. Enables strict mode, and prefers the checkout's virtual environment.
set -euo pipefail

RECIPES_DIRECTORY=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
PATH="$RECIPES_DIRECTORY/../.venv/bin:$PATH"

# Print the calling recipe's header comment, and exit.
exit_with_usage() {
    sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0" >&2
    exit 2
}
