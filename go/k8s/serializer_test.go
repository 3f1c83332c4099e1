package k8s_test

import (
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"

	"github.com/kubelith/kubelith/go/k8s"
)

func jsonFormats() (ours, theirs runtime.SerializerInfo) {
	scheme := newScheme()
	ours, _ = runtime.SerializerInfoForMediaType(k8s.NewSerializer(scheme).SupportedMediaTypes(), runtime.ContentTypeJSON)
	theirs, _ = runtime.SerializerInfoForMediaType(serializer.NewCodecFactory(scheme).SupportedMediaTypes(), runtime.ContentTypeJSON)
	return ours, theirs
}

func TestSerializerDecodesAsTheStandardOneDoes(t *testing.T) {
	ours, theirs := jsonFormats()
	targets := []runtime.Object{nil, &corev1.Pod{}, &metav1.WatchEvent{}, &unstructured.Unstructured{}, &runtime.Unknown{}}
	for _, data := range []string{
		`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}}`,
		`{"apiVersion":"v1","kind":"Status","code":404}`,
		`{"apiVersion":"example.com/v1","kind":"Widget"}`,
		`{"apiVersion":"a/b/c","kind":"Pod"}`,
		`{"apiVersion":"v1","kind":"Pod","spec":[]}`,
		`{"kind":"Pod","apiVersion":"v1","metadata":{"name":"a"}}`,
		`{"kind":"Pod","apiVersion":"v1","metadata":{"name":"a"},"kind":"Service"}`,
		`{"kind":"Pod","apiVersion":"v1","metadata":{},"spec":[]}`,
		`{"kind":"Pod","metadata":{"name":"a"},"apiVersion":"v1"}`,
		`{"kind":"Service","spec":{"a":1,"metadata":{}},"apiVersion":"v1"}`,
		`{"kind":"Pod"}`,
		`{"metadata":{"name":"a"}}`,
		`{"type":"ADDED","object":{ "kind": "Pod" }}`,
		`{`,
	} {
		for _, defaults := range []*schema.GroupVersionKind{nil, {Version: "v1", Kind: "Service"}} {
			for _, target := range targets {
				decode := func(decoder runtime.Decoder) []any {
					into := target
					if into != nil {
						into = into.DeepCopyObject()
					}
					object, kind, err := decoder.Decode([]byte(data), defaults, into)
					return []any{object, kind, err == nil}
				}
				if got, want := decode(ours.Serializer), decode(theirs.Serializer); !reflect.DeepEqual(got, want) {
					t.Errorf("%s into %T with defaults %v: got %v, want %v", data, target, defaults, got, want)
				}
			}
		}
	}
}

// The results are the same either way, but only the standard decoder allocates each string by itself.
func TestSerializerDoesItsOwnDecoding(t *testing.T) {
	ours, theirs := jsonFormats()
	data := []byte(`{"apiVersion":"v1","kind":"Pod","metadata":{"finalizers":[` + strings.Repeat(`"name",`, 999) + `"name"]}}`)
	allocations := func(decoder runtime.Decoder) float64 {
		return testing.AllocsPerRun(2, func() { must(runtime.Decode(decoder, data))(t) })
	}
	limit := allocations(theirs.Serializer) / 10
	if plain, stream := allocations(ours.Serializer), allocations(ours.StreamSerializer); max(plain, stream) > limit {
		t.Errorf("%v and %v allocations, want under %v", plain, stream, limit)
	}
}
