#!/usr/bin/env bash
# usage: scripts/archive.sh BUILD-FOLDER OUTPUT-FOLDER
# Makes kubelith-VERSION-linux-ARCH.tar.gz: an installation that carries the libraries it needs.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
# shellcheck source=scripts/bundle.sh
source "$root/scripts/bundle.sh"
name=kubelith-$(<"$root/VERSION")-linux-$(uname -m)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix=$work/$name

cmake --install "${1:?the build folder}" --prefix "$prefix" --strip >/dev/null
strip --strip-debug "$prefix/lib/libkubelith.a"
for program in "$prefix"/bin/*; do copy_licences "$prefix/licenses" "$program"; done
cp "$root"/{LICENSE,NOTICE,README.md} "$prefix"
cp -r "$root/docs" "$prefix"
# In a folder of their own, they cannot take the place of the system's for a program that has lib/ on its path.
bundle_libraries "$prefix/lib/kubelith" "$prefix/bin/kubelith" "$(realpath "$prefix/lib/libkubelith.so")"
# The server's are apart, since the command may load the system's libcurl, which needs the system's OpenSSL.
bundle_libraries "$prefix/lib/kubelith-serve" "$prefix/bin/kubelith-serve"
tar --create --gzip --file "${2:?the output folder}/$name.tar.gz" --sort=name --owner=0 --group=0 --numeric-owner \
  --directory "$work" "$name"
