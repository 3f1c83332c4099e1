// Package parse is what the generated Parse functions share.
package parse

import (
	"errors"

	kubelith "github.com/kubelith/kubelith/go"
	"github.com/kubelith/kubelith/go/internal/flat"
	"github.com/kubelith/kubelith/go/internal/native"
)

// Kind reads text as a built-in kind, and gives kubelith.Findings if it cannot.
func Kind(text []byte, apiVersion, typeName string) (flat.Value, error) {
	value, err := flat.Read(text, apiVersion, typeName)
	if err == nil {
		return value, nil
	}
	if unreadable := (*native.ReadError)(nil); errors.As(err, &unreadable) {
		err = kubelith.Findings{kubelith.Finding(*unreadable)}
	}
	return flat.Value{}, err
}
