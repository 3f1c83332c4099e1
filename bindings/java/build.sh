#!/usr/bin/env bash
# usage: bindings/java/build.sh LIBKUBELITH.A KUBELITH.JAR
# Makes the jar, with its native libraries inside. It needs swig, a JDK and patchelf.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/bundle.sh
source "$root/scripts/bundle.sh"
core=${1:?the path of libkubelith.a}
jar=${2:?the path of the jar to make}
command -v javac >/dev/null || { echo 'the jar needs a JDK: sudo apt-get install default-jdk-headless' >&2 && exit 1; }
jdk=$(dirname "$(realpath "$(command -v javac)")")/..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
native=$work/jar/kubelith/native/linux-$(uname -m)
mkdir -p "$work/java" "$native"

swig -java -Werror -module Native -package kubelith -I"$root/capi/include" -outdir "$work/java" -o "$work/jni.c" \
  "$root/bindings/swig/kubelith.i"
# SWIG 4.1 has no setting for this, and nothing that it generates is part of the API.
sed -i 's/^public interface/interface/' "$work/java/NativeConstants.java"

"${CC:-cc}" -O1 -fPIC -fno-strict-aliasing -I"$root/capi/include" -I"$jdk/include" -I"$jdk/include/linux" \
  -c "$work/jni.c" -o "$work/jni.o"
read -ra libraries <<<"${LDFLAGS:-} $(pkg-config --libs simdjson re2 yaml-0.1)"
"${CXX:-c++}" -shared -s -Wl,--exclude-libs,ALL,--no-undefined "$work/jni.o" "$core" "${libraries[@]}" \
  -o "$native/libkubelith_jni.so"

copy_licences "$work/jar/META-INF/licenses" "$native/libkubelith_jni.so"
cp "$root/LICENSE" "$root/NOTICE" "$work/jar/META-INF"
bundle_libraries "$native" "$native/libkubelith_jni.so"
(cd "$native" && printf '%s\n' lib* >index)

javac -J-XX:TieredStopAtLevel=1 --release 17 -encoding UTF-8 -g -Xlint:all -Werror -d "$work/jar" \
  "$work"/java/*.java "$root"/bindings/java/src/kubelith/*.java
printf '%s\n' 'Automatic-Module-Name: kubelith' "Implementation-Version: $(<"$root/VERSION")" >"$work/manifest"
jar --create --file "$jar" --manifest "$work/manifest" -C "$work/jar" .
