package main

import (
	"context"
	"maps"
	"math/big"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	kubelith "github.com/kubelith/kubelith/go"
)

// typed gives values that the validator has accepted for one field as a typed attribute would hold them, so that a
// configuration can read an attribute that it did not set, and finds lists and maps where the kind has them.
//
// The results all have one type, as the items of a list must. An object that none of the values sets has no
// attributes, which keeps the state small.
func (k *kind) typed(field *kubelith.Field, values []tftypes.Value) (tftypes.Type, []tftypes.Value) {
	if plain := k.plainType(field); plain != nil && field.Items == nil {
		shape := plain.TerraformType(context.Background())
		scalars := make([]tftypes.Value, len(values))
		for i, value := range values {
			scalars[i] = convertScalar(shape, value)
		}
		return shape, scalars
	}
	switch {
	case isClosedObject(field):
		return k.typedObjects(field, values)
	case k.hasDynamic(field):
		return values[0].Type(), values // there is only one, since no typed list or map holds anything dynamic
	case field.Type == "list":
		return k.typedLists(field, values)
	}
	return k.typedMaps(field, values)
}

func (k *kind) hasDynamic(field *kubelith.Field) bool {
	_, hasDynamic := k.attributeOf(field)
	return hasDynamic
}

var noValue = tftypes.NewValue(tftypes.DynamicPseudoType, nil)

func (k *kind) typedObjects(field *kubelith.Field, values []tftypes.Value) (tftypes.Type, []tftypes.Value) {
	shape := tftypes.Object{AttributeTypes: map[string]tftypes.Type{}}
	objects := make([]any, len(values))
	var given, made []map[string]tftypes.Value
	for i, value := range values {
		if members, _ := membersOf(value); !value.IsNull() {
			given, made = append(given, members), append(made, map[string]tftypes.Value{})
			objects[i] = made[len(made)-1]
		}
	}
	for i := 0; i < len(field.Fields) && len(given) != 0; i++ {
		member := &field.Fields[i]
		column := make([]tftypes.Value, len(given))
		for row, members := range given {
			column[row] = memberValue(field, member, members)
		}
		shape.AttributeTypes[member.SnakeName], column = k.typed(member, column)
		for row, value := range column {
			made[row][member.SnakeName] = value
		}
	}
	return shape, valuesOfType(shape, objects)
}

// memberValue takes a field under either of its names.
func memberValue(object, member *kubelith.Field, members map[string]tftypes.Value) tftypes.Value {
	for _, name := range []string{member.SnakeName, member.Name} {
		if value, given := members[name]; given && !value.IsNull() && fieldNamed(object, name) == member {
			return value
		}
	}
	return noValue
}

func (k *kind) typedLists(field *kubelith.Field, values []tftypes.Value) (tftypes.Type, []tftypes.Value) {
	var items []tftypes.Value
	for _, value := range values {
		items = append(items, as[[]tftypes.Value](value)...)
	}
	itemShape, items := k.typed(field.Items, items)
	lists := make([]any, len(values))
	for i, value := range values {
		if count := len(as[[]tftypes.Value](value)); !value.IsNull() {
			lists[i], items = items[:count], items[count:]
		}
	}
	shape := tftypes.List{ElementType: itemShape}
	return shape, valuesOfType(shape, lists)
}

func (k *kind) typedMaps(field *kubelith.Field, values []tftypes.Value) (tftypes.Type, []tftypes.Value) {
	var items []tftypes.Value
	keys := make([][]string, len(values))
	for i, value := range values {
		members, _ := membersOf(value)
		keys[i] = slices.Collect(maps.Keys(members))
		for _, key := range keys[i] {
			items = append(items, members[key])
		}
	}
	itemShape, items := k.typed(field.Items, items)
	made := make([]any, len(values))
	for i, value := range values {
		members := map[string]tftypes.Value{}
		for _, key := range keys[i] {
			members[key], items = items[0], items[1:]
		}
		if !value.IsNull() {
			made[i] = members
		}
	}
	shape := tftypes.Map{ElementType: itemShape}
	return shape, valuesOfType(shape, made)
}

// valuesOfType gives a null for each nil.
func valuesOfType(shape tftypes.Type, contents []any) []tftypes.Value {
	values := make([]tftypes.Value, len(contents))
	for i, content := range contents {
		values[i] = tftypes.NewValue(shape, content)
	}
	return values
}

// convertScalar converts as Terraform does for a typed attribute. It gives a null for what cannot be converted.
func convertScalar(shape tftypes.Type, value tftypes.Value) tftypes.Value {
	var content any
	switch given := value.Type(); {
	case value.IsNull():
	case given.Is(shape):
		return value
	case shape.Is(tftypes.String) && given.Is(tftypes.Bool):
		content = strconv.FormatBool(as[bool](value))
	case shape.Is(tftypes.String) && given.Is(tftypes.Number):
		number := as[big.Float](value)
		content = number.Text('f', -1)
	case shape.Is(tftypes.Number) && given.Is(tftypes.String):
		if number, _, err := big.ParseFloat(as[string](value), 10, 512, big.ToNearestEven); err == nil {
			content = number
		}
	case shape.Is(tftypes.Bool) && given.Is(tftypes.String):
		if word := as[string](value); slices.Contains([]string{"true", "1", "false", "0"}, word) {
			content = word == "true" || word == "1"
		}
	}
	return tftypes.NewValue(shape, content)
}
