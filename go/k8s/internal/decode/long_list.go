package decode

import (
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubelith/kubelith/go/internal/native"
)

const (
	// A batch's text and nodes are still in the processor's cache when its items are filled.
	batchBytes     = 256 << 10
	leastListBytes = 2 * batchBytes
	// Reading is a third of the work and is done by one at a time, so more would only wait.
	mostGoroutines = 4
	// How far into the text the items are looked for.
	longestHead = 4 << 10
)

var itemsOpening = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[{,]\s*"items"\s*:\s*\[`) })

// fillLongList fills a struct with many "items" a batch at a time, on several goroutines. It gives false for any other
// input, and changes nothing unless all of the text is JSON that fits the type.
func (p *program) fillLongList(data []byte, at unsafe.Pointer) bool {
	if len(data) < leastListBytes {
		return false
	}
	root := p.plans[0]
	field := slices.IndexFunc(root.fields, func(f field) bool { return f.name == "items" })
	if field < 0 || root.slots[field].plan.shape != native.ListShape {
		return false
	}
	slot := root.slots[field]
	target := reflect.NewAt(slot.plan.goType, unsafe.Add(at, slot.offset)).Elem()
	opening := itemsOpening().FindIndex(data[:longestHead])
	if opening == nil || target.Cap() != 0 {
		return false
	}
	// If these two brackets close the text, what was found is a member of the root and not of something inside it.
	head := data[:opening[1]]
	if !p.layout.Read(slices.Concat(head, []byte("]}")), func(native.Flat) bool { return true }) {
		return false
	}

	list := longList{program: p, plan: slot.plan, unread: data[len(head):]}
	if !list.fillAll() {
		return false
	}
	withoutItems := slices.Concat(head, list.unread)
	if !p.layout.Read(withoutItems, func(nodes native.Flat) bool {
		return timesWritten(nodes, field) == 1 && p.fillRoot(nodes, len(withoutItems), at)
	}) {
		return false
	}
	target.Set(list.joined())
	return true
}

func timesWritten(nodes native.Flat, field int) (times int) {
	for _, member := range nodes.Members(nodes.Root()) {
		if int(member.Field) == field {
			times++
		}
	}
	return times
}

// In a longList, goroutines take turns to read a batch, and each then fills the items of its own.
type longList struct {
	program *program
	plan    *plan
	failed  atomic.Bool

	turn   sync.Mutex // for the rest
	unread []byte     // from the next item or, at the end, from the ']'
	ended  bool
	// The number of items is known only at the end. They are put in one slice if the first batch tells it well enough.
	parts []reflect.Value
}

func (l *longList) fillAll() bool {
	var others sync.WaitGroup
	if !l.program.callsForeignCode {
		for range min(runtime.GOMAXPROCS(0), mostGoroutines) - 1 {
			others.Add(1)
			go func() {
				defer others.Done()
				l.fillBatches()
			}()
		}
	}
	l.fillBatches()
	others.Wait()
	return !l.failed.Load()
}

func (l *longList) fillBatches() {
	f := filler{memory: memory{blockSize: largestBlock}, quantities: map[string]resource.Quantity{}}
	for {
		batch, first, ok := l.nextBatch()
		if !ok {
			return
		}
		f.Flat = batch.Flat
		f.fillItems(l.plan.element, batch.Members(batch.Root()), first)
		batch.Free()
		if f.failed {
			l.failed.Store(true)
		}
	}
}

// nextBatch also gives the place for the batch's first item.
func (l *longList) nextBatch() (batch native.Batch, first unsafe.Pointer, ok bool) {
	l.turn.Lock()
	defer l.turn.Unlock()
	if l.ended || l.failed.Load() {
		return batch, nil, false
	}
	if batch, ok = l.program.layout.ReadItems(l.unread, l.plan.element.index, batchBytes); !ok {
		l.failed.Store(true)
		return batch, nil, false
	}
	l.unread = l.unread[batch.End:]
	if l.ended = l.unread[0] == ']'; !l.ended {
		l.unread = l.unread[1:]
	}
	return batch, l.reserve(int(batch.Root().Size), batch.End), true
}

// reserve makes room for count items, whose text had textSize bytes.
func (l *longList) reserve(count, textSize int) unsafe.Pointer {
	last := len(l.parts) - 1
	if last < 0 || l.parts[last].Cap()-l.parts[last].Len() < count {
		l.parts = append(l.parts, reflect.MakeSlice(l.plan.goType, 0, count+l.guessItemsLeft(count, textSize)))
		last++
	}
	used := l.parts[last].Len()
	l.parts[last] = l.parts[last].Slice(0, used+count)
	return l.parts[last].Index(used).Addr().UnsafePointer()
}

// guessItemsLeft errs on the high side by an eighth. A bad guess wastes no more memory than the text takes.
func (l *longList) guessItemsLeft(count, textSize int) int {
	if l.ended {
		return 0
	}
	bytesPerItem := max(textSize/count*8/9, int(l.plan.element.size), 1)
	return len(l.unread) / bytesPerItem
}

// joined gives all the items in one slice, with little room to spare.
func (l *longList) joined() reflect.Value {
	count := 0
	for _, part := range l.parts {
		count += part.Len()
	}
	if len(l.parts) == 1 && l.parts[0].Cap() <= count+count/4 {
		return l.parts[0]
	}
	all := reflect.MakeSlice(l.plan.goType, 0, count)
	for _, part := range l.parts {
		all = reflect.AppendSlice(all, part)
	}
	return all
}
