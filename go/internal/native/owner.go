//go:build cgo

package native

import (
	"errors"
	"runtime"
	"sync"
)

// ErrClosed is given by a handle after Close.
var ErrClosed = errors.New("kubelith: used after Close")

// owner frees a handle on Close, once the calls that use it have returned, or else when it is collected.
type owner[H comparable] struct {
	lock    sync.RWMutex
	handle  H
	free    func(H) // nil once closed
	cleanup runtime.Cleanup
}

func (o *owner[H]) own(handle H, free func(H)) {
	o.handle, o.free = handle, free
	o.cleanup = runtime.AddCleanup(o, free, handle)
}

// use runs call beside other goroutines' calls.
func (o *owner[H]) use(call func(H) (Outcome, error)) (Outcome, error) {
	return o.holding(o.lock.RLocker(), call)
}

// change runs call alone.
func (o *owner[H]) change(call func(H) (Outcome, error)) (Outcome, error) {
	return o.holding(&o.lock, call)
}

func (o *owner[H]) holding(lock sync.Locker, call func(H) (Outcome, error)) (Outcome, error) {
	lock.Lock()
	defer lock.Unlock()
	if o.free == nil {
		return Outcome{}, ErrClosed
	}
	return call(o.handle)
}

// Close may be called more than once.
func (o *owner[H]) Close() {
	o.lock.Lock()
	defer o.lock.Unlock()
	if o.free != nil {
		o.cleanup.Stop()
		o.free(o.handle)
		o.free = nil
	}
}
