package kubelith

import "github.com/kubelith/kubelith/go/internal/native"

// ToYAML writes one JSON or YAML document as YAML that Kubernetes reads back unchanged. It does not judge it.
func ToYAML(document []byte) ([]byte, error) { return native.ToYAML(document) }
