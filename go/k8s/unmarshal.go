// Package k8s joins kubelith to the types of k8s.io/api and apimachinery.
package k8s

import (
	standard "k8s.io/apimachinery/pkg/util/json"

	"github.com/kubelith/kubelith/go/k8s/internal/decode"
)

// Unmarshal fills what into points to from JSON, with the result that k8s.io/apimachinery/pkg/util/json.Unmarshal
// gives: keys are case-sensitive, and unknown ones are ignored. It keeps no reference to data.
//
// A long list is filled on up to four goroutines, unless it holds types that may decode themselves with other code than
// Kubernetes' own.
//
// Input that does not fit the type is handed to that decoder, so errors are the same too.
func Unmarshal(data []byte, into any) error {
	if decode.Into(data, into) {
		return nil
	}
	return standard.Unmarshal(data, into)
}
