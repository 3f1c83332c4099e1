package decode

import (
	"reflect"
	"unsafe"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubelith/kubelith/go/internal/native"
)

func (f *filler) fillMap(p *plan, entries []native.Node, at unsafe.Pointer) {
	switch {
	case p.element.shape == native.StringShape:
		f.fillStringMap(entries, at)
	case p.element.goType == quantityType:
		f.fillQuantityMap(entries, at)
	default:
		into := reflect.NewAt(p.goType, at).Elem()
		if into.IsNil() {
			into.Set(reflect.MakeMapWithSize(p.goType, len(entries)/2))
		}
		key, value := reflect.New(p.goType.Key()).Elem(), reflect.New(p.element.goType)
		for i := 0; i < len(entries); i += 2 {
			key.SetString(f.string(&entries[i]))
			value.Elem().SetZero()
			f.fill(p.element, &entries[i+1], value.UnsafePointer())
			into.SetMapIndex(key, value.Elem())
		}
	}
}

// mapAt spares labels and resource lists the cost of reflection. A named string is laid out and hashed as a string.
func mapAt[V any](at unsafe.Pointer, size int) map[string]V {
	into := (*map[string]V)(at)
	if *into == nil {
		*into = make(map[string]V, size)
	}
	return *into
}

func (f *filler) fillStringMap(entries []native.Node, at unsafe.Pointer) {
	into := mapAt[string](at, len(entries)/2)
	for i := 0; i < len(entries); i += 2 {
		into[f.string(&entries[i])] = f.string(&entries[i+1]) // null has no text
	}
}

func (f *filler) fillQuantityMap(entries []native.Node, at unsafe.Pointer) {
	into := mapAt[resource.Quantity](at, len(entries)/2)
	for i := 0; i < len(entries); i += 2 {
		into[f.string(&entries[i])] = f.quantity(&entries[i+1])
	}
}

// The items of a list mostly ask for the same few amounts.
const mostQuantities = 256

func (f *filler) quantity(n *native.Node) (quantity resource.Quantity) {
	if n.Kind == native.Null {
		return quantity
	}
	text := f.Text(n)
	if known, ok := f.quantities[string(text)]; ok {
		return known.DeepCopy()
	}
	if quantity.UnmarshalJSON(text) != nil {
		f.failed = true
	} else if f.quantities != nil && len(f.quantities) < mostQuantities {
		f.quantities[string(text)] = quantity.DeepCopy()
	}
	return quantity
}
