package kubelith

import "github.com/kubelith/kubelith/go/internal/native"

// Option is a setting for [NewValidator].
type Option struct {
	apply func(*native.Options) error
}

// Release names the release of Kubernetes to judge as, such as "1.34" or "v1.34.3". The default is the newest.
func Release(release string) Option {
	return Option{func(o *native.Options) error { return o.SetRelease(release) }}
}

// FeatureGate turns one of the release's feature gates on or off.
func FeatureGate(name string, enabled bool) Option {
	return Option{func(o *native.Options) error { return o.SetFeatureGate(name, enabled) }}
}

// Schemas adds the CustomResourceDefinitions of a JSON or YAML stream. Messages about it call it name.
func Schemas(name string, stream []byte) Option {
	return Option{func(o *native.Options) error { return o.AddSchemas(name, stream) }}
}

// SchemaPath adds the CustomResourceDefinitions of a file, or of the JSON and YAML files anywhere in a folder.
func SchemaPath(path string) Option {
	return Option{func(o *native.Options) error { return o.AddSchemaPath(path) }}
}

// ServerMode reads input as the server reads a request body. The default is to read it as kubectl reads a file.
func ServerMode() Option {
	return Option{func(o *native.Options) error {
		o.ServerMode = true
		return nil
	}}
}
