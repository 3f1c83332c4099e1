#!/usr/bin/env bash
# usage: scripts/abi.sh check|record [LIBKUBELITH.SO]
# Compares the library with the baseline in capi/abi, where only additions pass, or rewrites the baseline.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
baseline=$root/capi/abi/kubelith.abi
library=${2:-$root/build/lib/libkubelith.so}

# What stands behind a handle is left out, and so is all that differs between machines.
describe() {
  abidw --headers-dir "$root/capi/include" --drop-private-types --exported-interfaces-only --drop-undefined-syms \
    --no-architecture --no-corpus-path --no-comp-dir-path --no-elf-needed --no-show-locs --no-parameter-names \
    --short-locs --type-id-style hash "$library"
}

case ${1:-} in
  check)
    current=$(mktemp)
    trap 'rm "$current"' EXIT
    describe >"$current"
    abidiff --no-added-syms "$baseline" "$current" || exit 1
    ;;
  record) describe >"$baseline" ;;
  *) sed -n 's/^# usage/usage/p' "$0" >&2 && exit 2 ;;
esac
