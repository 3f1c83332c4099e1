package decode

import (
	"reflect"
	"unsafe"

	"github.com/kubelith/kubelith/go/internal/native"
)

// Short strings share blocks, and in a long list small values of one type share slabs. Both are small, because one value
// that is kept keeps all that it shares with.
const (
	largestBlock = 2048
	slabBytes    = 512
)

// memory hands out zeroed values, with fewer calls to the allocator than there are values.
// Counts move on in it and not pointers, since changing a pointer would call the collector's write barrier.
type memory struct {
	block     []byte
	blockUsed int
	blockSize int
	slabs     []slab // by the index of a plan, or nil if nothing is shared
}

type slab struct {
	first      unsafe.Pointer
	used, size int // in values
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

// allocate gives the first of count values in a row.
func (m *memory) allocate(p *plan, count int) unsafe.Pointer {
	if bytes := p.size * uintptr(count); m.slabs == nil || bytes == 0 || bytes > slabBytes/3 {
		return p.allocate(count)
	}
	slab := &m.slabs[p.index]
	if count > slab.size-slab.used {
		slab.used, slab.size = 0, int(slabBytes/p.size)
		slab.first = p.allocate(slab.size)
	}
	first := unsafe.Add(slab.first, uintptr(slab.used)*p.size)
	slab.used += count
	return first
}

// allocate gives values that share with no others. It spares scalars the cost of reflection.
func (p *plan) allocate(count int) unsafe.Pointer {
	switch {
	case p.shape == native.BoolShape:
		return firstOfNew[bool](count)
	case p.shape == native.Int32Shape:
		return firstOfNew[int32](count)
	case p.shape == native.Int64Shape:
		return firstOfNew[int64](count)
	case p.shape == native.StringShape:
		return firstOfNew[string](count)
	case count == 1:
		return reflect.New(p.goType).UnsafePointer()
	}
	return reflect.MakeSlice(p.sliceType, count, count).UnsafePointer()
}

func firstOfNew[T any](count int) unsafe.Pointer { return unsafe.Pointer(&make([]T, count)[0]) }
