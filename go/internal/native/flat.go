package native

// #include "calls.h"
import "C"

import (
	"bytes"
	"math"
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
