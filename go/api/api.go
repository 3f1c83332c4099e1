// Package api has the types that the views of every API group share. The views are in the packages below it, such as
// api/core/v1, with the names of k8s.io/api's types and fields.
//
// A view reads a document that is held in Go memory and never changes, so there is nothing to close and goroutines may
// share it. What is absent or null reads as zero or empty, so a chain of calls needs no checks. A string points into the
// document, and keeps all of it alive: use [strings.Clone] for one that is to outlive a large list.
package api

import (
	"iter"
	"sort"
	"strconv"

	"github.com/kubelith/kubelith/go/internal/flat"
)

// List is a view of a list.
type List[T any] struct {
	value flat.Value
	read  func(flat.Value) T
}

// NewList is for the generated code.
func NewList[T any](value flat.Value, read func(flat.Value) T) List[T] { return List[T]{value, read} }

// IsSet tells an empty list from one that is absent or null.
func (l List[T]) IsSet() bool { return l.value.IsSet() }

// Len counts the items.
func (l List[T]) Len() int { return l.value.Len() }

// At gives an item. It panics if the index is out of range.
func (l List[T]) At(index int) T { return l.read(l.value.At(index)) }

// All iterates over the indices and items.
func (l List[T]) All() iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		for i := range l.Len() {
			if !yield(i, l.At(i)) {
				return
			}
		}
	}
}

// Values iterates over the items.
func (l List[T]) Values() iter.Seq[T] {
	return func(yield func(T) bool) {
		for i := range l.Len() {
			if !yield(l.At(i)) {
				return
			}
		}
	}
}

// Map is a view of a map.
type Map[K ~string, V any] struct {
	value flat.Value
	read  func(flat.Value) V
}

// NewMap is for the generated code.
func NewMap[K ~string, V any](value flat.Value, read func(flat.Value) V) Map[K, V] {
	return Map[K, V]{value, read}
}

// IsSet tells an empty map from one that is absent or null.
func (m Map[K, V]) IsSet() bool { return m.value.IsSet() }

// Len counts the keys.
func (m Map[K, V]) Len() int { return m.value.Len() / 2 }

func (m Map[K, V]) key(index int) K { return K(flat.String(m.value.At(2 * index))) }

// Get gives a key's value and whether it is there, in logarithmic time.
func (m Map[K, V]) Get(key K) (value V, ok bool) {
	i := sort.Search(m.Len(), func(i int) bool { return m.key(i) >= key })
	if i == m.Len() || m.key(i) != key {
		return value, false
	}
	return m.read(m.value.At(2*i + 1)), true
}

// All iterates over the keys and values, in the order of the keys.
func (m Map[K, V]) All() iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for i := range m.Len() {
			if !yield(m.key(i), m.read(m.value.At(2*i+1))) {
				return
			}
		}
	}
}

// Quantity is an amount as it was written, such as "250m". Parsing a view does not check it; validating does.
type Quantity string

// IntOrString is a view of a value such as a port, which may be a number or a name.
type IntOrString flat.Value

// IsSet is false if the value is absent or null.
func (x IntOrString) IsSet() bool { return flat.Value(x).IsSet() }

// Int gives the number, and whether it is one.
func (x IntOrString) Int() (int32, bool) { return flat.Int32(flat.Value(x)), flat.Value(x).IsInt() }

// String gives the string, or the number in decimal.
func (x IntOrString) String() string {
	if number, ok := x.Int(); ok {
		return strconv.Itoa(int(number))
	}
	return flat.String(flat.Value(x))
}
