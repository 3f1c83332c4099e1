//go:build kubelith_prebuilt

package native

// #cgo LDFLAGS: -L${SRCDIR}/../../../build/lib -l:libkubelith.a -lstdc++ -lm
// #cgo pkg-config: simdjson re2 yaml-0.1
import "C"
