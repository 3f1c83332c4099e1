package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	kubelith "github.com/kubelith/kubelith/go"
)

// draft is an object's attributes as JSON. Each value starts a line, so a finding's line leads back to its attribute.
//
// A value of the wrong type, or under a name that is no field, is written as it is, for the validator to refuse.
type draft struct {
	kind  *kind
	json  []byte
	lines []*place
	// The values that are not known yet, and are left out.
	unknown []*place
	// What JSON cannot hold.
	problems []problem
}

var anyValue = &kubelith.Field{Type: "any"}

// membersOf takes an object or a map apart. The result is shared with the value.
func membersOf(value tftypes.Value) (members map[string]tftypes.Value, ok bool) {
	err := value.As(&members)
	return members, err == nil
}

func text(s string) tftypes.Value { return tftypes.NewValue(tftypes.String, s) }

func newDraft(kind *kind, root *kubelith.Field, attributes map[string]tftypes.Value) *draft {
	top := &place{field: root}
	d := &draft{kind: kind, lines: []*place{top}}
	members := map[string]tftypes.Value{"api_version": text(kind.APIVersion), "kind": text(kind.Kind.Kind)}
	add := func(name string, value tftypes.Value) {
		if _, repeated := members[name]; repeated {
			d.refuse(top.member(name), "this is already set; remove it")
		} else {
			members[name] = value
		}
	}
	for name, value := range attributes {
		if !value.IsNull() && (name != otherFieldsAttribute || !root.PreservesUnknownFields) {
			add(name, value)
		}
	}
	if other, given := attributes[otherFieldsAttribute]; given && root.PreservesUnknownFields {
		fields, ok := membersOf(other)
		if !other.IsKnown() {
			d.unknown = append(d.unknown, top)
		} else if !ok {
			d.refuse(top.member(otherFieldsAttribute), "write this as an object")
		}
		for name, value := range fields {
			add(name, value)
		}
	}
	d.writeObject(top, members)
	return d
}

func (d *draft) refuse(at *place, message string) {
	d.problems = append(d.problems, problem{at, message})
}

// as takes out a value whose type has been checked.
func as[T any](value tftypes.Value) (content T) {
	_ = value.As(&content)
	return content
}

func (d *draft) write(at *place, value tftypes.Value) {
	if !value.IsKnown() {
		d.unknown = append(d.unknown, at)
	}
	value = d.converted(at.field, value)
	switch shape := value.Type(); {
	case !value.IsKnown() || value.IsNull(): // either way, the items after it keep their indexes
		d.json = append(d.json, "null"...)
	case shape.Is(tftypes.String):
		d.writeString(at, as[string](value))
	case shape.Is(tftypes.Bool):
		d.json = strconv.AppendBool(d.json, as[bool](value))
	case shape.Is(tftypes.Number):
		number := as[big.Float](value) // through a pointer it would be rounded to 53 bits
		d.writeNumber(at, &number)
	case shape.Is(tftypes.Object{}) || shape.Is(tftypes.Map{}):
		d.writeObject(at, as[map[string]tftypes.Value](value))
	default:
		d.writeList(at, as[[]tftypes.Value](value))
	}
}

// converted gives a scalar the type of its field, as Terraform would in a typed attribute. What cannot be converted
// stays as it is.
func (d *draft) converted(field *kubelith.Field, value tftypes.Value) tftypes.Value {
	if plain := d.kind.plainType(field); plain != nil && field.Items == nil && value.IsKnown() {
		if scalar := convertScalar(plain.TerraformType(context.Background()), value); !scalar.IsNull() {
			return scalar
		}
	}
	return value
}

func (d *draft) writeString(at *place, word string) {
	number, _ := strconv.ParseInt(word, 10, 64)
	if at.field.Type == "int-or-string" && !d.kind.Custom && strconv.FormatInt(number, 10) == word {
		d.json = append(d.json, word...)
	} else {
		d.quote(word)
	}
}

func (d *draft) writeNumber(at *place, number *big.Float) {
	nearest, _ := number.Float64()
	switch {
	case math.IsInf(nearest, 0) || nearest == 0 && number.Sign() != 0:
		d.refuse(at, "this number is out of the range that Kubernetes can hold")
	case number.IsInt():
		whole, _ := number.Int(nil)
		d.json = whole.Append(d.json, 10)
	default:
		d.json = strconv.AppendFloat(d.json, nearest, 'f', -1, 64)
	}
}

func (d *draft) quote(word string) {
	quoted, _ := json.Marshal(word) // no string fails
	d.json = append(d.json, quoted...)
}

func (d *draft) startLine(at *place) {
	if last := d.json[len(d.json)-1]; last != '[' && last != '{' {
		d.json = append(d.json, ',')
	}
	d.json = append(d.json, '\n')
	d.lines = append(d.lines, at)
}

func (d *draft) writeList(at *place, items []tftypes.Value) {
	d.json = append(d.json, '[')
	for index, value := range items {
		item := at.item(index)
		d.startLine(item)
		d.write(item, value)
	}
	d.json = append(d.json, ']')
}

// writeObject writes an object's fields in the order of its type, and then any other keys in their own order.
func (d *draft) writeObject(at *place, members map[string]tftypes.Value) {
	d.json = append(d.json, '{')
	var otherKeys []string
	given := map[*kubelith.Field]string{}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		field := fieldNamed(at.field, key)
		if field == nil {
			otherKeys = append(otherKeys, key)
		} else if first, repeated := given[field]; repeated && !members[key].IsNull() {
			d.refuse(at, fmt.Sprintf("%s and %s are the same field; remove one", first, key))
		} else if !members[key].IsNull() {
			given[field] = key
		}
	}
	for i := range at.field.Fields {
		if key, ok := given[&at.field.Fields[i]]; ok {
			d.writeMember(at.member(key), members[key])
		}
	}
	for _, key := range otherKeys {
		switch member, value := at.member(key), members[key]; {
		case isClosedObject(at.field) && (value.IsNull() || !value.IsFullyKnown()):
			d.writeMember(member, text("")) // the name is wrong whatever its value turns out to be
		case !value.IsNull() || member.field.Type == "any" || member.field.Nullable:
			// Null is how Terraform says "unset". It is a value only where the type has room for one.
			d.writeMember(member, value)
		}
	}
	d.json = append(d.json, '}')
}

func (d *draft) writeMember(at *place, value tftypes.Value) {
	if !value.IsKnown() {
		d.unknown = append(d.unknown, at)
		return
	}
	d.startLine(at)
	d.quote(at.jsonName)
	d.json = append(d.json, ':')
	d.write(at, value)
}
