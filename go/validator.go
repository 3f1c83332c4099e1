// Package kubelith gives the Kubernetes API server's verdict on an object, with no cluster.
//
// It is built with cgo, and needs a C++20 compiler, pkg-config, simdjson, RE2 and libyaml.
package kubelith

import (
	"cmp"

	"github.com/kubelith/kubelith/go/internal/native"
)

// ErrClosed is given by a [Validator] or [Cluster] that is used after Close.
var ErrClosed = native.ErrClosed

// Version gives the version of kubelith, such as "0.1.0".
func Version() string { return native.Version() }

// Releases lists the supported releases of Kubernetes, oldest first.
func Releases() []string { return native.Releases() }

// Validator judges objects as one release of Kubernetes would. Goroutines may share it.
type Validator struct {
	native    *native.Validator
	run       *native.Run // nil with no options of a run, and then each call is one crossing into C
	isDerived bool
}

// NewValidator builds a validator. With no options it has the newest release, that release's feature gates, and no CRDs.
func NewValidator(options ...Option) (*Validator, error) {
	validator, more, err := native.NewValidator(applyAll(options))
	if err != nil {
		return nil, err
	}
	v := &Validator{native: validator}
	if len(more.Settings)+len(more.Inputs) != 0 {
		if v.run, err = validator.NewRun(nil, more); err != nil {
			validator.Close()
			return nil, err
		}
	}
	return v, nil
}

// With gives a validator that also has these options, such as [Subresource] or [Method]. It shares the CRDs and the
// cluster that v has loaded, so it is quick to make, and it can be used until the validator of NewValidator is closed.
func (v *Validator) With(options ...Option) (*Validator, error) {
	var more native.Options
	if err := cmp.Or(applyAll(options)(&more), more.RefuseThoseOfServer()); err != nil {
		return nil, err
	}
	if more.ServerMode {
		return nil, native.ErrTooLate
	}
	run, err := v.native.NewRun(v.run, more.Run)
	if err != nil {
		return nil, err
	}
	return &Validator{native: v.native, run: run, isDerived: true}, nil
}

// Close waits for the calls under way and frees the validator, which the garbage collector would do later.
// It never fails.
func (v *Validator) Close() error {
	if !v.isDerived {
		v.native.Close()
	}
	if v.run != nil {
		v.run.Close()
	}
	return nil
}

// ValidateBytes judges each object of a JSON, YAML or protobuf stream, with the CRDs among them. It gives nil, or
// [Findings].
func (v *Validator) ValidateBytes(manifest []byte) error {
	return v.ValidateUpdateBytes(manifest, nil)
}

// ValidateUpdateBytes judges each object as an update of the one in previous with its group, kind, namespace and name,
// or as a create if there is none. If each stream holds one object, those two are paired whatever their names.
//
// A previous object with a uid counts as stored, and one without is created first.
// If previous cannot be read, the error is not [Findings].
func (v *Validator) ValidateUpdateBytes(manifest, previous []byte) error {
	report, err := v.Check(manifest, previous)
	if err != nil {
		return err
	}
	return report.Err()
}

// Check is [Validator.ValidateUpdateBytes] with the warnings too. For creates, previous is nil.
// Invalid input is told by the report, and not by the error.
func (v *Validator) Check(manifest, previous []byte) (Report, error) {
	if v.run == nil {
		return reportOf(v.native.Check(manifest, previous))
	}
	results, err := v.updateBytes(manifest, previous)
	return results.Report(), err
}

// DryRun gives the JSON that the server would return for one object, with its defaults, or else [Findings].
// For a create, previous is nil. What only a cluster can choose is left out: a uid, times, addresses and ports.
func (v *Validator) DryRun(manifest, previous []byte) ([]byte, error) {
	if v.run != nil {
		return onlyStored(v.updateBytes(manifest, previous, native.Setting{Name: "keep", Value: "stored"}))
	}
	outcome, err := v.native.DryRun(manifest, previous)
	if err := verdictOf(outcome, err); err != nil {
		return nil, err
	}
	return outcome.JSON, nil
}
