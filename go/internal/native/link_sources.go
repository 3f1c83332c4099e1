//go:build cgo && !kubelith_prebuilt

package native

import _ "github.com/kubelith/kubelith/go/internal/native/gen" // compiles the core
