//go:build !cgo

package native

// The compiler's complaint about this line is the explanation.
const _ int = "kubelith needs cgo: install a C++20 compiler and build with CGO_ENABLED=1"
