package native

// #include "calls.h"
import "C"

import (
	"math"
	"runtime"
	"unsafe"
)

// Shape is what JSON a type takes.
type Shape uint8

// The shapes.
const (
	AnyShape         Shape = C.KL_SHAPE_ANY
	StringShape      Shape = C.KL_SHAPE_STRING
	BoolShape        Shape = C.KL_SHAPE_BOOL
	Int32Shape       Shape = C.KL_SHAPE_INT32
	Int64Shape       Shape = C.KL_SHAPE_INT64
	DoubleShape      Shape = C.KL_SHAPE_DOUBLE
	BytesShape       Shape = C.KL_SHAPE_BYTES
	IntOrStringShape Shape = C.KL_SHAPE_INT_OR_STRING
	TimeShape        Shape = C.KL_SHAPE_TIME
	RecordShape      Shape = C.KL_SHAPE_RECORD
	ListShape        Shape = C.KL_SHAPE_LIST
	MapShape         Shape = C.KL_SHAPE_MAP
)

// LayoutType describes a type. It names others by their places in the layout.
type LayoutType struct {
	Shape   Shape
	Element int
	Fields  []LayoutField
}

// LayoutField describes a field of a record.
type LayoutField struct {
	Name string
	Type int
}

// Layout guides the reading of JSON for the caller's own types.
type Layout struct {
	handle *C.kl_layout
}

// NewLayout takes the root's type first. It gives nil if there are too many types or fields.
func NewLayout(types []LayoutType) *Layout {
	var cTypes []C.kl_layout_type
	var cFields []C.kl_layout_field
	var names []byte
	for _, t := range types {
		if len(t.Fields) > math.MaxUint8 {
			return nil
		}
		cTypes = append(cTypes, C.kl_layout_type{C.uint8_t(t.Shape), C.uint8_t(len(t.Fields)), C.uint16_t(t.Element)})
		for _, field := range t.Fields {
			cFields = append(cFields, C.kl_layout_field{name_size: C.uint32_t(len(field.Name)), type_index: C.uint16_t(field.Type)})
			names = append(names, field.Name...)
		}
	}
	var handle *C.kl_layout
	text, size := lend(names)
	if max(len(cTypes), len(cFields)) > math.MaxUint16 ||
		C.kl_layout_new(&cTypes[0], C.size_t(len(cTypes)), unsafe.SliceData(cFields), text, size, &handle, nil) != C.KL_OK {
		return nil
	}
	layout := &Layout{handle}
	runtime.AddCleanup(layout, func(handle *C.kl_layout) { C.kl_layout_free(handle) }, handle)
	return layout
}

// Read lends the nodes of a JSON value to use, and gives its result, or false if the value does not fit the layout.
func (l *Layout) Read(json []byte, use func(Flat) bool) bool {
	data, size := lend(json)
	read := C.flatten_layout(data, size, l.handle)
	runtime.KeepAlive(l)
	if read.flat == nil {
		return false
	}
	defer C.kl_flat_free(read.flat)
	return use(Flat{nodesOf(read.parts), json, borrowed(read.parts.made)})
}

// Batch is a few items of a long list, which are the members of its root. It is in C's memory until it is freed.
type Batch struct {
	Flat
	End    int // the place of the ',' or ']' after the last item
	handle *C.kl_flat
}

// ReadItems reads from the item that json starts with, until one ends past enoughBytes or the list ends.
// It gives false if they do not fit the type.
func (l *Layout) ReadItems(json []byte, itemType, enoughBytes int) (Batch, bool) {
	data, size := lend(json)
	read := C.flatten_items(data, size, l.handle, C.uint16_t(itemType), C.size_t(enoughBytes))
	runtime.KeepAlive(l)
	return Batch{Flat{nodesOf(read.parts), json, borrowed(read.parts.made)}, int(read.end), read.flat}, read.flat != nil
}

// Free ends the use of the batch.
func (b *Batch) Free() { C.kl_flat_free(b.handle) }
