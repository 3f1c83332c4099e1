# shellcheck shell=bash
# Functions that make a binary independent of the libraries that it was built with.

# Prints the path of each library that a binary loads, but for the C and C++ run times that every Linux has.
third_party_libraries() {
  ldd "$1" | awk '$2 == "=>" && $1 !~ /^(lib(c|m|dl|rt|pthread|resolv|gcc_s|stdc\+\+)\.so|\/|ld-)/ { print $3 }'
}

# bundle_libraries FOLDER BINARY...: copies those libraries into FOLDER, where each BINARY then looks for them.
bundle_libraries() {
  local folder=$1 binary library
  shift
  mkdir -p "$folder"
  for library in $(for binary; do third_party_libraries "$binary"; done | sort -u); do
    install -m 755 "$library" "$folder"
    patchelf --set-rpath "\$ORIGIN" "$folder/${library##*/}"
  done
  for binary; do
    patchelf --set-rpath "\$ORIGIN/$(realpath --relative-to="${binary%/*}" "$folder")" "$binary"
  done
}

# copy_licences FOLDER BINARY: copies the licence of each of those libraries from its Debian package. It comes before
# bundle_libraries, which hides where they came from.
copy_licences() {
  local library name
  mkdir -p "$1"
  for library in $(third_party_libraries "$2" | xargs realpath); do
    name=${library##*/}
    name=${name%%[._-]*}
    [[ $name != libcrypto ]] || name=libssl
    install -m 644 "${library%/lib/*}/share/doc/$name-dev/copyright" "$1/$name.txt"
  done
}
