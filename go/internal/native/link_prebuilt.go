//go:build kubelith_prebuilt

package native

// // The library is in the clone: this one or, from a vendor folder, the one beside the user's module.
// #cgo LDFLAGS: -L${SRCDIR}/../../../build/lib -L${SRCDIR}/../../../../../../../../kubelith/build/lib
// #cgo LDFLAGS: -l:libkubelith.a -lstdc++ -lm
// #cgo pkg-config: simdjson re2 yaml-0.1
import "C"
