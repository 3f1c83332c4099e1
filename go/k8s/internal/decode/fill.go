// Package decode fills Go values from the nodes that the core reads.
package decode

import (
	"encoding/json"
	"reflect"
	"time"
	"unsafe"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	standard "k8s.io/apimachinery/pkg/util/json"

	"github.com/kubelith/kubelith/go/internal/native"
)

// Into fills what into points to. It gives false, perhaps with some of it filled, for input that is to be left to
// apimachinery's decoder.
func Into(data []byte, into any) bool {
	target := reflect.ValueOf(into)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return false
	}
	program := programFor(target.Type().Elem())
	if program.layout == nil {
		return false
	}
	at := target.UnsafePointer()
	return program.fillLongList(data, at) || program.layout.Read(data, func(nodes native.Flat) bool {
		return program.fillRoot(nodes, len(data), at)
	})
}

func (p *program) fillRoot(nodes native.Flat, textSize int, at unsafe.Pointer) bool {
	f := filler{Flat: nodes, memory: memory{blockSize: min(textSize/2, largestBlock)}}
	f.fill(p.plans[0], nodes.Root(), at)
	return !f.failed
}

// A filler writes nodes into Go values. The core has checked that each node fits the shape of its plan.
type filler struct {
	native.Flat
	memory
	quantities map[string]resource.Quantity // by their text, or nil if none are remembered
	failed     bool
}

func (f *filler) string(n *native.Node) string { return f.copyString(f.Text(n)) }

func (f *filler) fill(p *plan, n *native.Node, at unsafe.Pointer) {
	if n.Kind == native.Null {
		f.fillNull(p, at)
		return
	}
	if p.pointer {
		slot := (*unsafe.Pointer)(at)
		if p = p.element; *slot == nil {
			*slot = f.allocate(p)
		}
		at = *slot
	}
	switch p.shape {
	case native.StringShape:
		*(*string)(at) = f.string(n)
	case native.BoolShape:
		*(*bool)(at) = n.Offset != 0
	case native.Int32Shape:
		*(*int32)(at) = int32(n.Offset)
	case native.Int64Shape:
		*(*int64)(at) = n.Int()
	case native.DoubleShape:
		*(*float64)(at) = n.Float()
	case native.BytesShape:
		*(*[]byte)(at) = append([]byte{}, f.Text(n)...)
	case native.TimeShape:
		f.fillTime(n, (*metav1.Time)(at))
	case native.IntOrStringShape:
		if value := (*intstr.IntOrString)(at); n.Kind == native.Int {
			value.Type, value.IntVal = intstr.Int, int32(n.Offset)
		} else {
			value.Type, value.StrVal = intstr.String, f.string(n)
		}
	case native.RecordShape:
		f.fillStruct(p.slots, f.Members(n), at)
	case native.ListShape:
		f.fillSlice(p, f.Members(n), at)
	case native.MapShape:
		f.fillMap(p, f.Members(n), at)
	default:
		f.delegate(p, f.Text(n), at)
	}
}

func (f *filler) fillStruct(slots []slot, members []native.Node, at unsafe.Pointer) {
	for i := range members {
		member := &members[i]
		slot := &slots[member.Field]
		// Over half of all fields are strings, which need no look at their plan.
		if slot.isString && member.Kind != native.Null {
			*(*string)(unsafe.Add(at, slot.offset)) = f.string(member)
		} else {
			f.fill(slot.plan, member, unsafe.Add(at, slot.offset))
		}
	}
}

func (f *filler) fillNull(p *plan, at unsafe.Pointer) {
	switch p.shape {
	case native.TimeShape:
		*(*metav1.Time)(at) = metav1.Time{}
	case native.ListShape, native.BytesShape:
		*(*[]struct{})(at) = nil
	case native.MapShape:
		*(*unsafe.Pointer)(at) = nil
	case native.AnyShape, native.IntOrStringShape:
		if p.pointer {
			*(*unsafe.Pointer)(at) = nil
		} else {
			f.delegate(p, []byte("null"), at)
		}
	}
}

// These are common enough to be spared reflection.
var quantityType, fieldsType = reflect.TypeFor[resource.Quantity](), reflect.TypeFor[metav1.FieldsV1]()

func (f *filler) delegate(p *plan, text []byte, at unsafe.Pointer) {
	var err error
	switch {
	case p.goType == quantityType:
		err = (*resource.Quantity)(at).UnmarshalJSON(text)
	case p.goType == fieldsType:
		err = (*metav1.FieldsV1)(at).UnmarshalJSON(text)
	case p.unmarshaler:
		err = reflect.NewAt(p.goType, at).Interface().(json.Unmarshaler).UnmarshalJSON(text)
	default:
		err = standard.Unmarshal(text, reflect.NewAt(p.goType, at).Interface())
	}
	f.failed = f.failed || err != nil
}

func (f *filler) fillTime(n *native.Node, into *metav1.Time) {
	if n.Kind == native.Int {
		into.Time = time.Unix(n.Int(), 0)
		return
	}
	parsed, err := time.Parse(time.RFC3339, string(f.Text(n)))
	into.Time, f.failed = parsed.Local(), f.failed || err != nil
}

// fillSlice writes over the items that are there already, as encoding/json does.
func (f *filler) fillSlice(p *plan, items []native.Node, at unsafe.Pointer) {
	slice := (*[]struct{})(at) // any slice is laid out so
	switch room := cap(*slice); {
	case len(items) == 0:
		*slice = []struct{}{}
	case room == 0 && len(items) == 1:
		*slice = unsafe.Slice((*struct{})(f.allocate(p.element)), 1)
	case room == 0 && p.element.shape == native.StringShape:
		*(*[]string)(at) = make([]string, len(items))
	case room == 0:
		*slice = unsafe.Slice((*struct{})(reflect.MakeSlice(p.goType, len(items), len(items)).UnsafePointer()), len(items))
	case room < len(items):
		*slice = (*slice)[:room]
		reflect.NewAt(p.goType, at).Elem().Grow(len(items) - room)
	}
	*slice = (*slice)[:len(items)]
	f.fillItems(p.element, items, unsafe.Pointer(unsafe.SliceData(*slice)))
}

func (f *filler) fillItems(element *plan, items []native.Node, first unsafe.Pointer) {
	for i := range items {
		f.fill(element, &items[i], unsafe.Add(first, uintptr(i)*element.size))
	}
}
