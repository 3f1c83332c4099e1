// Package flat reads the values of a flattened document. Every generated view is a Value under another name.
package flat

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"time"
	"unsafe"

	"github.com/kubelith/kubelith/go/internal/native"
)

type document struct {
	native.Flat
	source native.Source
}

// Value is a node and its document. The zero Value is an absent one, and reads as zero or empty.
type Value struct {
	document *document
	node     *native.Node
}

// View is any type that is declared as a Value.
type View interface {
	~struct {
		document *document
		node     *native.Node
	}
}

// Read copies text and reads it as a built-in kind, whose type has a name such as "core/v1.Pod".
func Read(text []byte, apiVersion, typeName string) (Value, error) {
	_, kind, _ := strings.Cut(typeName, ".")
	nodes, text, err := native.FlattenKind(text, apiVersion, kind)
	if err != nil {
		return Value{}, err
	}
	d := &document{nodes, native.Source{Text: text, Type: typeName}}
	return Value{d, d.Root()}, nil
}

func (v Value) is(kind uint16) bool { return v.node != nil && v.node.Kind == kind }

// IsSet is false for a value that is absent or null.
func (v Value) IsSet() bool { return v.node != nil && v.node.Kind != native.Null }

// IsInt tells the two sides of an IntOrString apart.
func (v Value) IsInt() bool { return v.is(native.Int) }

// AsRecord gives the value if it is a record, and else an absent one.
func (v Value) AsRecord() Value {
	if v.is(native.Record) {
		return v
	}
	return Value{}
}

// Field gives a record's field by its place in the schema. Of a repeated key, the last counts.
//
//go:noinline
func (v Value) Field(field uint16) Value {
	if v.is(native.Record) {
		members := v.document.Members(v.node)
		for i := len(members) - 1; i >= 0; i-- {
			if members[i].Field == field {
				return Value{v.document, &members[i]}
			}
		}
	}
	return Value{}
}

// Len counts the items of a list, or the keys and values of a map.
func (v Value) Len() int {
	if v.is(native.List) || v.is(native.Map) {
		return int(v.node.Size)
	}
	return 0
}

// At gives one of those, and panics as a slice does if there is none.
func (v Value) At(index int) Value {
	var members []native.Node
	if v.Len() != 0 {
		members = v.document.Members(v.node)
	}
	return Value{v.document, &members[index]}
}

func (v Value) text() []byte {
	if v.is(native.Text) || v.is(native.MadeText) {
		return v.document.Text(v.node)
	}
	return nil
}

// Subject gives what to judge for the root of a document, or for an item of the root's list.
func (v Value) Subject() (native.Subject, error) {
	if !v.IsSet() {
		return native.Subject{}, errors.New("kubelith: the view is empty")
	}
	root := v.document.Root()
	if v.node == root {
		return native.Subject{Source: &v.document.source, Item: -1}, nil
	}
	for _, member := range v.document.Members(root) {
		if member.Kind != native.List || member.Size == 0 {
			continue
		}
		first := unsafe.Pointer(&v.document.Members(&member)[0])
		if item := (uintptr(unsafe.Pointer(v.node)) - uintptr(first)) / unsafe.Sizeof(member); item < uintptr(member.Size) {
			return native.Subject{Source: &v.document.source, Item: int(item)}, nil
		}
	}
	return native.Subject{}, errors.New("kubelith: the view is part of another object; validate that one")
}

// As gives a view of a record.
func As[T View](v Value) T { return T(v) }

// String points into the document.
func String(v Value) string {
	text := v.text()
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// Named is String for a named type.
func Named[T ~string](v Value) T { return T(String(v)) }

// Bytes gives a copy, because the strings of a document must never change.
func Bytes(v Value) []byte { return bytes.Clone(v.text()) }

// Bool is false for an absent value.
func Bool(v Value) bool { return v.is(native.Bool) && v.node.Offset != 0 }

// Int64 is 0 for an absent value.
func Int64(v Value) int64 {
	if v.is(native.Int) {
		return v.node.Int()
	}
	return 0
}

// Int32 is 0 for an absent value.
func Int32(v Value) int32 { return int32(Int64(v)) }

// Float64 is 0 for an absent value.
func Float64(v Value) float64 {
	if v.IsSet() {
		return v.node.Float()
	}
	return 0
}

// Time is in UTC, and zero for an absent value.
func Time(v Value) time.Time {
	if !v.IsSet() {
		return time.Time{}
	}
	if v.IsInt() {
		return time.Unix(v.node.Int(), 0).UTC()
	}
	parsed, _ := time.Parse(time.RFC3339, String(v)) // the core has checked it
	return parsed.UTC()
}

// JSON gives a copy of a value that may be any JSON, or nil for an absent one.
func JSON(v Value) json.RawMessage { return Bytes(v) }

// Optional reads a field that k8s.io/api declares as a pointer.
func Optional[T any](v Value, read func(Value) T) (T, bool) { return read(v), v.IsSet() }
