package kubelith

import (
	"github.com/kubelith/kubelith/go/internal/flat"
	"github.com/kubelith/kubelith/go/internal/native"
)

// Object is a view from a Parse function of the api packages, or an item of such a list.
// For the structs of k8s.io/api, see the k8s package.
type Object interface {
	// View is for this package.
	View() flat.Value
}

// Validate judges a view as a create. It gives nil, or [Findings] with lines in the text that was parsed.
func (v *Validator) Validate(object Object) error {
	return v.ValidateUpdate(object, nil)
}

// ValidateUpdate judges a view as an update of previous or, if that is nil, as a create.
// The items of lists are paired by group, kind, namespace and name.
func (v *Validator) ValidateUpdate(object, previous Object) error {
	var view flat.Value
	if object != nil {
		view = object.View()
	}
	after, err := view.Subject()
	if err != nil {
		return err
	}
	var before native.Subject
	if previous != nil {
		if before, err = previous.View().Subject(); err != nil {
			return err
		}
	}
	if v.run == nil {
		return verdictOf(v.native.CheckSubject(after, before))
	}
	var earlier *Input
	if previous != nil {
		earlier = &Input{native.Input{Name: "previous", View: before}}
	}
	results, err := v.update(Input{native.Input{View: after}}, earlier)
	if err != nil {
		return err
	}
	return results.Err()
}
