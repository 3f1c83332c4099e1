#!/usr/bin/env bash
# Makes every package in dist/. Run it as `./dev package`, which provides the tools and builds the core.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/bundle.sh
source scripts/bundle.sh

# The wheel compiles the core again. With build/'s settings, and as deep in the tree, ccache already has it all.
work=$PWD/build-package
setting() { sed -n "s/^$1:[A-Z]*=//p" build/CMakeCache.txt; }

make_wheel() {
  CXX=$(setting CMAKE_CXX_COMPILER) python -m build --wheel --no-isolation --outdir "$work/plain" \
    -Cbuild-dir="$work" -Ccmake.define.KUBELITH_WERROR="$(setting KUBELITH_WERROR)"
  python -m wheel unpack --dest "$work/unpacked" "$work"/plain/*.whl
  local licences
  licences=$(echo "$work"/unpacked/*/*.dist-info)/licenses
  copy_licences "$licences" build/bin/kubelith
  python -c 'from importlib.metadata import files
print(next(file for file in files("pybind11") if file.name == "LICENSE").read_text())' >"$licences/pybind11.txt"
  python -m wheel pack --dest-dir "$work/unpacked" "$work"/unpacked/*/
  auditwheel repair --wheel-dir dist "$work"/unpacked/*.whl
}

# Runs a step, and shows what it printed only if it fails.
step() {
  echo "package: $1"
  shift
  set +e
  (set -e && "$@") >"$work/log" 2>&1
  local status=$?
  set -e
  ((status == 0)) || { cat "$work/log" >&2 && exit "$status"; }
}

rm -rf dist "$work"
mkdir dist "$work"
trap 'rm -rf "$work"' EXIT

step archive scripts/archive.sh build dist
step sdist python -m build --sdist --no-isolation --outdir dist
step wheel make_wheel
step jar bindings/java/build.sh build/lib/libkubelith.a dist/kubelith.jar
step provider bindings/terraform/build.sh dist/terraform-provider-kubelith
ls dist
