package kubelith

import (
	"encoding/json"
	"math"
)

// Kind is a kind in one API version. A Custom one comes from a CRD.
type Kind struct {
	APIVersion, Kind, SnakeName, Plural string
	Namespaced, Custom                  bool
}

// Rule is a CEL rule of a CRD, or a validation marker of a built-in field.
type Rule struct {
	Rule, Message string
}

// Field describes a field, the items of a list or map, or a whole kind. docs/explain.md says what each part means.
type Field struct {
	Name, SnakeName string
	// Type is string, integer, number, boolean, int-or-string, quantity, any, object, list or map.
	Type, Format, TypeName string
	Description            string
	Required, Nullable     bool
	Default                json.RawMessage
	Enum                   []json.RawMessage
	Constraints            map[string]json.RawMessage
	Rules                  []Rule
	Gate, Since, Until     string
	PreservesUnknownFields bool
	// Recursive marks an object inside itself, whose Fields are left out.
	Recursive bool
	Items     *Field
	Fields    []Field
}

// Kinds lists the built-in kinds that can be created in the validator's release, then each served version of its CRDs.
func (v *Validator) Kinds() ([]Kind, error) {
	outcome, err := v.native.Kinds()
	if err != nil {
		return nil, err
	}
	var answer struct{ Kinds []Kind }
	err = json.Unmarshal(outcome.JSON, &answer)
	return answer.Kinds, err
}

// Explain describes a path such as "Deployment" or "Deployment.spec.replicas", with depth levels of the fields below
// it, or all if depth is negative. An empty apiVersion stands for the most stable one.
func (v *Validator) Explain(apiVersion, path string, depth int) (*Field, error) {
	outcome, err := v.native.Explain(apiVersion, path, int32(max(-1, min(depth, math.MaxInt32))))
	if err != nil {
		return nil, err
	}
	var answer struct{ Field *Field }
	err = json.Unmarshal(outcome.JSON, &answer)
	return answer.Field, err
}
