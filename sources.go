// Package sources ties the C++ core to the Go module. The package to import is github.com/kubelith/kubelith/go.
package sources

import "embed"

// Naming the folders makes `go mod vendor` copy them, and `go build` notice when they change.
// Nothing reads the variable, so the linker leaves it out.
//
//go:embed core capi
var _ embed.FS
