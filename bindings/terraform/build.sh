#!/usr/bin/env bash
# usage: bindings/terraform/build.sh PROVIDER
# Makes the provider as one file, with its libraries and their licences inside. It needs Go and build/lib/libkubelith.a.
set -euo pipefail

provider=$(realpath -m "${1:?the path of the provider to make}")
cd "$(dirname "$0")"
# shellcheck source=scripts/bundle.sh
source ../../scripts/bundle.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
contents=$work/contents
mkdir -p "$contents/lib"

go build -tags kubelith_prebuilt -ldflags=-s -o "$contents/provider" .
go build -ldflags=-s -o "$work/launcher" ./launcher
third_party_libraries "$contents/provider" | xargs cp -t "$contents/lib"

copy_licences "$contents/licenses" "$contents/provider"
cp ../../LICENSE ../../NOTICE "$contents/licenses"
go list -tags kubelith_prebuilt -deps -f '{{with .Module}}{{if and .Version (not .Replace)}}{{.Path}} {{.Dir}}{{end}}{{end}}' . |
  sort -u | while read -r module folder; do
  find "$folder" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'notice*' \) \
    -exec install -D -m 644 -t "$contents/licenses/$module" {} +
done

# Nothing is compressed, because Terraform starts the provider several times in a plan.
python3 - "$work/launcher" "$contents" <<'PYTHON'
import pathlib, sys, zipfile
with zipfile.ZipFile(sys.argv[1], "a", strict_timestamps=False) as archive:
    for path in sorted(pathlib.Path(sys.argv[2]).rglob("*")):
        if path.is_file():
            archive.write(path, path.relative_to(sys.argv[2]))
PYTHON
install -D "$work/launcher" "$provider"
