package decode

import (
	"reflect"
	"unsafe"

	"github.com/kubelith/kubelith/go/internal/native"
)

// Short strings share blocks, and so do numbers and booleans. Blocks are small, because one value that is kept keeps its
// whole block. Values that hold pointers share nothing: one pod of a list would keep nine times its size that way.
const (
	largestBlock    = 2048
	scalarsPerBlock = 16
)

// memory hands out values with fewer calls to the allocator than there are values.
// Counts move on in it and not pointers, since changing a pointer would call the collector's write barrier.
type memory struct {
	block       []byte
	blockUsed   int
	blockSize   int
	scalars     *[scalarsPerBlock]int64
	scalarsLeft int
}

func (m *memory) copyString(text []byte) string {
	if len(text) == 0 || len(text) > m.blockSize/4 {
		return string(text)
	}
	if len(text) > len(m.block)-m.blockUsed {
		m.block, m.blockUsed = make([]byte, m.blockSize), 0
	}
	room := m.block[m.blockUsed:]
	m.blockUsed += len(text)
	return unsafe.String(&room[0], copy(room, text))
}

// allocate gives a zero value. For scalars it avoids reflect.New, which looks the type up each time.
func (m *memory) allocate(p *plan) unsafe.Pointer {
	switch p.shape {
	case native.BoolShape, native.Int32Shape, native.Int64Shape:
		if m.scalarsLeft == 0 {
			m.scalars, m.scalarsLeft = new([scalarsPerBlock]int64), scalarsPerBlock
		}
		m.scalarsLeft--
		return unsafe.Pointer(&m.scalars[m.scalarsLeft])
	case native.StringShape:
		return unsafe.Pointer(new(string))
	default:
		return reflect.New(p.goType).UnsafePointer()
	}
}
