package kubelith

import "github.com/kubelith/kubelith/go/internal/native"

// Option is a setting for [NewValidator], [Validator.With] or [NewServer].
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

// Setting gives any setting of a run, under the name of the command's flag, such as Setting("ignore-rule", "id").
// docs/runs.md lists them. The common ones have functions of their own.
func Setting(name, value string) Option {
	return Option{func(o *native.Options) error {
		o.Run.Settings = append(o.Run.Settings, native.Setting{Name: name, Value: value})
		return nil
	}}
}

// SendMethod is how objects are sent.
type SendMethod string

// The methods.
const (
	Create          SendMethod = "create"
	Replace         SendMethod = "replace"
	Apply           SendMethod = "apply" // as `kubectl apply` does
	ServerSideApply SendMethod = "server-side"
)

// Method says how objects are sent. The default is a create, or a replace if there is a previous object; and with
// [ClusterState] it is [Apply].
func Method(method SendMethod) Option { return Setting("method", string(method)) }

// FieldManager names who applies.
func FieldManager(name string) Option { return Setting("field-manager", name) }

// ForceConflicts lets a server-side apply take fields from other managers.
func ForceConflicts() Option { return Setting("force-conflicts", "true") }

// Subresource judges a write to a subresource, such as "status" or "scale".
func Subresource(name string) Option { return Setting("subresource", name) }

// Namespace is that of the objects that name none.
func Namespace(name string) Option { return Setting("namespace", name) }

// Admission runs the server's default admission plugins, and judges the pods that workloads will make.
func Admission() Option { return Setting("admission", "true") }

// PodSecurity is the level, "baseline" or "restricted", where a namespace has no label. It implies [Admission].
func PodSecurity(level string) Option { return Setting("pod-security", level) }

// As says who sends the objects. The default is an administrator.
func As(user string, groups ...string) Option {
	return Option{func(o *native.Options) error {
		o.Run.Settings = append(o.Run.Settings, native.Setting{Name: "as", Value: user})
		for _, group := range groups {
			o.Run.Settings = append(o.Run.Settings, native.Setting{Name: "as-group", Value: group})
		}
		return nil
	}}
}

// KeepStored fills in [Result.Stored].
func KeepStored() Option { return Setting("keep", "stored") }

// Previous gives the objects as they are now, so that those with their identity are updates.
func Previous(inputs ...Input) Option { return withInputs(native.Previous, inputs) }

// ClusterState gives what the cluster holds: previous objects, CRDs, policies and quotas. It implies [Admission].
func ClusterState(inputs ...Input) Option { return withInputs(native.InCluster, inputs) }

func withInputs(role native.Role, inputs []Input) Option {
	return Option{func(o *native.Options) error {
		o.Run.Inputs = append(o.Run.Inputs, inRole(role, inputs...)...)
		return nil
	}}
}

func applyAll(options []Option) func(*native.Options) error {
	return func(o *native.Options) error {
		for _, option := range options {
			if option.apply == nil {
				continue
			}
			if err := option.apply(o); err != nil {
				return err
			}
		}
		return nil
	}
}
