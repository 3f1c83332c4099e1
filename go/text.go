package kubelith

import "github.com/kubelith/kubelith/go/internal/native"

// ToYAML writes one JSON, YAML or protobuf document as YAML that Kubernetes reads back unchanged. It does not judge it.
func ToYAML(document []byte) ([]byte, error) { return native.Convert(document, native.YAML) }

// ToJSON is [ToYAML] for JSON.
func ToJSON(document []byte) ([]byte, error) { return native.Convert(document, native.JSON) }

// ToProtobuf writes one object of a built-in kind, or a typed list of them, as client-go would send it.
func ToProtobuf(document []byte) ([]byte, error) { return native.Convert(document, native.Protobuf) }
