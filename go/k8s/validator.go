package k8s

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	kubelith "github.com/kubelith/kubelith/go"
)

// Validator judges typed and unstructured objects as if a client had sent them. It never changes them, and
// goroutines may share it. Findings have no line, since there is no file.
type Validator struct {
	validator *kubelith.Validator
	scheme    *runtime.Scheme
}

// NewValidator builds a validator. The scheme fills in what the TypeMeta of an object lacks, which for one built
// in Go is usually all. It may be nil if every object names its kind.
func NewValidator(scheme *runtime.Scheme, options ...kubelith.Option) (*Validator, error) {
	validator, err := kubelith.NewValidator(append([]kubelith.Option{kubelith.ServerMode()}, options...)...)
	if err != nil {
		return nil, err
	}
	return &Validator{validator, scheme}, nil
}

// With gives a validator that also has these options, such as kubelith.Subresource("status").
// See [kubelith.Validator.With].
func (v *Validator) With(options ...kubelith.Option) (*Validator, error) {
	validator, err := v.validator.With(options...)
	if err != nil {
		return nil, err
	}
	return &Validator{validator, v.scheme}, nil
}

// Close frees the validator, which the garbage collector would do later. It never fails.
func (v *Validator) Close() error { return v.validator.Close() }

// Validate judges an object, or each item of a list, as a create. It gives nil, or [kubelith.Findings], of which
// apierrors.IsInvalid and its like hold as they would of the server's error.
func (v *Validator) Validate(object runtime.Object) error { return v.ValidateUpdate(object, nil) }

// ValidateUpdate judges an object as an update of previous, which counts as stored if it has a uid and else is created
// first.
func (v *Validator) ValidateUpdate(object, previous runtime.Object) error {
	report, err := v.Check(object, previous)
	if err != nil {
		return err
	}
	return report.Err()
}

// Check is [Validator.ValidateUpdate] with the warnings too. For a create, previous is nil.
func (v *Validator) Check(object, previous runtime.Object) (kubelith.Report, error) {
	after, before, err := v.encodePair(object, previous)
	if err != nil {
		return kubelith.Report{}, err
	}
	report, err := v.validator.Check(after, before)
	forgetLines(report.Errors)
	forgetLines(report.Warnings)
	forgetLines(report.Pods)
	return report, err
}

// DryRun gives a new object of the same type, as the server would return it, with its defaults.
// For a create, previous is nil.
func (v *Validator) DryRun(object, previous runtime.Object) (runtime.Object, error) {
	after, before, err := v.encodePair(object, previous)
	if err != nil {
		return nil, err
	}
	stored, err := v.validator.DryRun(after, before)
	if err != nil {
		var findings kubelith.Findings
		errors.As(err, &findings)
		forgetLines(findings)
		return nil, err
	}
	result := reflect.New(reflect.TypeOf(object).Elem()).Interface().(runtime.Object)
	return result, Unmarshal(stored, result)
}

func forgetLines(findings kubelith.Findings) {
	for i := range findings {
		findings[i].Line, findings[i].Column = 0, 0
	}
}

func isNil(object runtime.Object) bool {
	value := reflect.ValueOf(object)
	return !value.IsValid() || value.Kind() == reflect.Pointer && value.IsNil()
}

func (v *Validator) encodePair(object, previous runtime.Object) (after, before []byte, err error) {
	if isNil(object) {
		return nil, nil, errors.New("kubelith: the object is nil")
	}
	if after, err = v.encode(object); err == nil && !isNil(previous) {
		before, err = v.encode(previous)
	}
	return after, before, err
}

func (v *Validator) encode(object runtime.Object) ([]byte, error) {
	if _, untyped := object.(runtime.Unstructured); !untyped && (!namesItsKind(object) || meta.IsListType(object)) {
		object = object.DeepCopyObject()
		if err := v.completeKinds(object); err != nil {
			return nil, err
		}
	}
	return json.Marshal(object)
}

func namesItsKind(object runtime.Object) bool {
	names, err := meta.TypeAccessor(object)
	return err != nil || names.GetAPIVersion() != "" && names.GetKind() != ""
}

// completeKinds fills in what the TypeMeta of an object lacks, and that of each item if it is a list.
func (v *Validator) completeKinds(object runtime.Object) error {
	if err := v.completeKind(object); err != nil || v.scheme == nil || !meta.IsListType(object) {
		return err
	}
	return meta.EachListItem(object, func(item runtime.Object) error {
		switch item.(type) {
		case nil, runtime.Unstructured, *runtime.Unknown:
			return nil
		}
		return v.completeKinds(item)
	})
}

func (v *Validator) completeKind(object runtime.Object) error {
	if namesItsKind(object) {
		return nil
	}
	if v.scheme == nil {
		return fmt.Errorf("kubelith: this %T names no kind; set its TypeMeta, or give NewValidator a scheme", object)
	}
	kinds, _, err := v.scheme.ObjectKinds(object)
	if err != nil {
		return fmt.Errorf("kubelith: %w", err)
	}
	names, _ := meta.TypeAccessor(object) // namesItsKind has tried it
	apiVersion, name := names.GetAPIVersion(), names.GetKind()
	// One type may be registered for several versions or kinds. The half that is given tells which is meant.
	kind := kinds[max(0, slices.IndexFunc(kinds, func(kind schema.GroupVersionKind) bool {
		return kind.Kind == name || kind.GroupVersion().String() == apiVersion
	}))]
	names.SetAPIVersion(cmp.Or(apiVersion, kind.GroupVersion().String()))
	names.SetKind(cmp.Or(name, kind.Kind))
	return nil
}
