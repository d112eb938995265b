#!/usr/bin/env bash
# usage: get_alt.sh DIR [LOCAL_COPY]
# Download the Asian Language Treebank (NICT, CC BY 4.0) to DIR, for `ldnmt run --alt DIR`.
# LOCAL_COPY is a directory from which to copy the archive and its three split files instead.
# ALT_URL overrides the download URL. Existing files in DIR are not replaced.
source "$(dirname "$0")/common.sh"
[[ ($# == 1 || $# == 2) && $1 != -* ]] || exit_with_usage
output_directory=$1
local_copy=${2:-}
url=${ALT_URL:-https://www2.nict.go.jp/astrec-att/member/mutiyama/ALT}

mkdir -p "$output_directory"
for filename in ALT-Parallel-Corpus-20191206.zip URL-{train,dev,test}.txt; do
    path=$output_directory/$filename
    [[ -f $path ]] && continue
    if [[ -n $local_copy ]]; then
        cp "$local_copy/$filename" "$path.partial"
    else
        curl --fail --location --progress-bar --output "$path.partial" "$url/$filename"
    fi
    mv "$path.partial" "$path"
done
