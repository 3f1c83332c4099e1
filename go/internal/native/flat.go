package native

// #include "calls.h"
import "C"

import (
	"bytes"
	"math"
	"runtime"
	"slices"
	"unsafe"
)

// Node is a kl_node. core/codec/flat.h says what each kind holds.
type Node struct {
	Offset, Size uint32
	Field, Kind  uint16
}

// The kinds of nodes.
const (
	Null     = C.KL_NODE_NULL
	Bool     = C.KL_NODE_BOOL
	Int      = C.KL_NODE_INT
	Text     = C.KL_NODE_TEXT
	MadeText = C.KL_NODE_MADE_TEXT
	List     = C.KL_NODE_LIST
	Map      = C.KL_NODE_MAP
	Record   = C.KL_NODE_RECORD
)

// Int gives an integer's value.
func (n *Node) Int() int64 { return int64(n.Size)<<32 | int64(n.Offset) }

// Float gives a double's value.
func (n *Node) Float() float64 { return math.Float64frombits(uint64(n.Int())) }

// Flat is a document as nodes, and the text that they point into.
type Flat struct {
	nodes      []Node
	json, made []byte
}

// Root gives the outermost value.
func (f *Flat) Root() *Node { return &f.nodes[len(f.nodes)-1] }

// Members gives the nodes of a list, map or record.
func (f *Flat) Members(n *Node) []Node { return f.nodes[n.Offset : n.Offset+n.Size] }

// Text gives the bytes of either kind of text, which are not to be changed.
func (f *Flat) Text(n *Node) []byte {
	text, end := f.json, n.Offset+n.Size
	if n.Kind == MadeText {
		text = f.made
	}
	return text[n.Offset:end:end]
}

func nodesOf(parts C.kl_flat_parts) []Node {
	return unsafe.Slice((*Node)(unsafe.Pointer(parts.nodes)), parts.node_count)
}

// FlattenKind reads JSON or YAML as a built-in kind. The result is in Go memory, with a copy of document.
func FlattenKind(document []byte, apiVersion, kind string) (_ Flat, copied []byte, _ error) {
	var awaitCopy func() []byte
	var room []Node
	if len(document) < leastLargeDocument {
		copied = bytes.Clone(document)
	} else {
		awaitCopy = startCopy(document)
		room = make([]Node, len(document)/C.KL_BYTES_PER_NODE)
	}
	data, size := lend(document)
	names, _ := lend([]byte(apiVersion + "\x00" + kind + "\x00"))
	read := C.flatten_kind(data, size, names, (*C.char)(unsafe.Add(unsafe.Pointer(names), len(apiVersion)+1)),
		(*C.kl_node)(unsafe.Pointer(unsafe.SliceData(room))), C.size_t(len(room)))
	if awaitCopy != nil {
		copied = awaitCopy()
	}
	if read.flat == nil {
		return Flat{}, nil, errorOf(read.status, read.error)
	}
	defer C.kl_flat_free(read.flat)
	json := copied
	if read.parts.json.size != 0 {
		json = bytes.Clone(borrowed(read.parts.json))
	}
	var nodes []Node
	if read.parts.nodes != nil {
		nodes = slices.Clone(nodesOf(read.parts))
	} else if nodes = room[:read.parts.node_count]; len(nodes) < len(room)/2 {
		nodes = slices.Clone(nodes) // so as not to keep the rest
	}
	return Flat{nodes, json, bytes.Clone(borrowed(read.parts.made))}, copied, nil
}

// Moving memory would be a third of the work on a large document. So its nodes are written straight to Go's memory, and
// it is copied while it is read: nodes fit the copy as well as the original.
const leastLargeDocument = 1 << 20

func startCopy(data []byte) (await func() []byte) {
	done := make(chan []byte)
	go func() { done <- bytes.Clone(data) }()
	return func() []byte { return <-done }
}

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
