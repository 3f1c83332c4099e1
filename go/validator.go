// Package kubelith gives the Kubernetes API server's verdict on an object, with no cluster.
//
// It is built with cgo, and needs a C++20 compiler, pkg-config, simdjson, RE2 and libyaml.
package kubelith

import "github.com/kubelith/kubelith/go/internal/native"

// ErrClosed is given by a [Validator] or [Cluster] that is used after Close.
var ErrClosed = native.ErrClosed

// Version gives the version of kubelith, such as "0.1.0".
func Version() string { return native.Version() }

// Releases lists the supported releases of Kubernetes, oldest first.
func Releases() []string { return native.Releases() }

// Validator judges objects as one release of Kubernetes would. Goroutines may share it.
type Validator struct {
	native *native.Validator
}

// NewValidator builds a validator. With no options it has the newest release, that release's feature gates, and no CRDs.
func NewValidator(options ...Option) (*Validator, error) {
	validator, err := native.NewValidator(func(o *native.Options) error {
		for _, option := range options {
			if option.apply == nil {
				continue
			}
			if err := option.apply(o); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &Validator{validator}, nil
}

// Close waits for the calls under way and frees the validator, which the garbage collector would do later.
// It never fails.
func (v *Validator) Close() error {
	v.native.Close()
	return nil
}

// ValidateBytes judges each object of a JSON or YAML stream as a create. It gives nil, or [Findings].
func (v *Validator) ValidateBytes(manifest []byte) error {
	return verdictOf(v.native.Check(manifest, nil))
}

// ValidateUpdateBytes judges each object as an update of the one in previous with its group, kind, namespace and name,
// or as a create if there is none. If each stream holds one object, those two are paired whatever their names.
//
// A previous object with a uid counts as stored, and one without is created first.
// If previous cannot be read, the error is not [Findings].
func (v *Validator) ValidateUpdateBytes(manifest, previous []byte) error {
	return verdictOf(v.native.Check(manifest, previous))
}

// Check is [Validator.ValidateUpdateBytes] with the warnings too. For creates, previous is nil.
// Invalid input is told by the report, and not by the error.
func (v *Validator) Check(manifest, previous []byte) (Report, error) {
	return reportOf(v.native.Check(manifest, previous))
}

// DryRun gives the JSON that the server would return for one object, with its defaults, or else [Findings].
// For a create, previous is nil. What only a cluster can choose is left out: a uid, times, addresses and ports.
func (v *Validator) DryRun(manifest, previous []byte) ([]byte, error) {
	outcome, err := v.native.DryRun(manifest, previous)
	if err := verdictOf(outcome, err); err != nil {
		return nil, err
	}
	return outcome.JSON, nil
}
