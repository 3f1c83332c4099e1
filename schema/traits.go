// What patches, server-side apply and protobuf need to know of a field.

package main

import (
	"cmp"
	"log"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

type traits struct {
	ListType      string   `json:"listType,omitempty"`
	ListMapKeys   []string `json:"listMapKeys,omitempty"`
	MapType       string   `json:"mapType,omitempty"` // of a map or a struct, by the field's marker or else its type's
	PatchStrategy string   `json:"patchStrategy,omitempty"`
	PatchMergeKey string   `json:"patchMergeKey,omitempty"`
	Protobuf      []int    `json:"protobuf,omitempty"`
	WrappedList   bool     `json:"wrappedList,omitempty"` // its list, or each list in its map, is a message in protobuf
}

// The traits of a field in releases where they were not those of the newest.
type formerTraits struct {
	span
	traits
}

// protobufNumber reads a tag such as `protobuf:"bytes,2,opt,name=spec"`.
func protobufNumber(tag reflect.StructTag) []int {
	parts := strings.Split(tag.Get("protobuf"), ",")
	if len(parts) < 2 {
		return nil
	}
	number, err := strconv.Atoi(parts[1])
	if err != nil {
		return nil
	}
	return []int{number}
}

func (r *release) traits(from goField) traits {
	m := from.markers
	t := traits{
		ListType: m.get("listType"), ListMapKeys: m.all("listMapKey"),
		MapType:       cmp.Or(m.get("mapType"), m.get("structType")),
		PatchStrategy: from.tag.Get("patchStrategy"), PatchMergeKey: from.tag.Get("patchMergeKey"),
		Protobuf: from.protobuf,
	}
	// The type's marker is copied to the field, where it can differ by release.
	if held := strings.TrimPrefix(from.goType, "*"); t.MapType == "" && r.types[held] != nil && r.isAtomic(held) {
		t.MapType = "atomic"
	}
	for _, name := range qualifiedName.FindAllString(from.goType, -1) {
		if named := r.types[name]; named != nil && named.markers.get("protobuf.nullable") == "true" {
			t.WrappedList = true
		}
	}
	return t
}

func (r *release) isAtomic(name string) bool {
	m := r.types[name].markers
	return cmp.Or(m.get("structType"), m.get("mapType")) == "atomic"
}

// noteTraits records what the release `minor` says of the field, if that is news.
func (f *field) noteTraits(t traits, minor int) {
	if reflect.DeepEqual(t, f.traits) {
		return
	}
	if !slices.Equal(t.Protobuf, f.Protobuf) {
		log.Fatalf("field %s has another protobuf number in 1.%d, which the tables cannot hold", f.Name, minor)
	}
	last := len(f.FormerTraits) - 1
	if last < 0 || !reflect.DeepEqual(t, f.FormerTraits[last].traits) {
		f.FormerTraits = append(f.FormerTraits, &formerTraits{traits: t})
		last++
	}
	f.FormerTraits[last].extend(minor)
}
