package k8s

import (
	"bytes"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"

	"github.com/kubelith/kubelith/go/k8s/internal/decode"
)

// NewSerializer gives a value for rest.Config.NegotiatedSerializer that decodes JSON, watches included, with
// [Unmarshal]. In all else it is serializer.NewCodecFactory(scheme).WithoutConversion().
func NewSerializer(scheme *runtime.Scheme) runtime.NegotiatedSerializer {
	codecs := serializer.NewCodecFactory(scheme).WithoutConversion()
	formats := slices.Clone(codecs.SupportedMediaTypes())
	for i := range formats {
		if format := &formats[i]; format.MediaType == runtime.ContentTypeJSON {
			stream := *format.StreamSerializer
			stream.Serializer = jsonSerializer{stream.Serializer, scheme}
			format.Serializer, format.StreamSerializer = jsonSerializer{format.Serializer, scheme}, &stream
		}
	}
	return negotiated{codecs, formats}
}

type negotiated struct {
	runtime.NegotiatedSerializer
	formats []runtime.SerializerInfo
}

func (n negotiated) SupportedMediaTypes() []runtime.SerializerInfo { return n.formats }

// jsonSerializer leaves encoding, untyped objects and the wording of errors to the serializer that it wraps.
type jsonSerializer struct {
	runtime.Serializer
	scheme *runtime.Scheme
}

func (s jsonSerializer) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (
	runtime.Object, *schema.GroupVersionKind, error) {
	// The server names the kind first, which spares a pass over all of the text. What was filled then confirms it.
	if head, ok := headOf(data); ok {
		if object, kind := s.fill(head, data, defaults, into); object != nil && object.GetObjectKind().GroupVersionKind() == kind {
			return object, &kind, nil
		}
	}
	if object, kind := s.fill(data, data, defaults, into); object != nil {
		return object, &kind, nil
	}
	return s.Serializer.Decode(data, defaults, into)
}

// headOf gives an object of the members before "metadata", if the first of them is "kind".
func headOf(data []byte) (head []byte, ok bool) {
	const longestHead = 256
	head, _, ok = bytes.Cut(data[:min(len(data), longestHead)], []byte(`,"metadata":`))
	if !ok || !bytes.HasPrefix(head, []byte(`{"kind":`)) {
		return nil, false
	}
	return slices.Concat(head, []byte("}")), true
}

// fill decodes data as the kind that head names. It gives nil for what is left to the wrapped serializer.
func (s jsonSerializer) fill(head, data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (
	runtime.Object, schema.GroupVersionKind) {
	kind, ok := s.kindOf(head, defaults, into)
	if ok {
		if object, err := runtime.UseOrCreateObject(s.scheme, s.scheme, kind, into); err == nil && decode.Into(data, object) {
			return object, kind
		}
	}
	return nil, kind
}

// kindOf gives the kind that data names or, if it names nothing, as a watch event does not, the kind of into.
func (s jsonSerializer) kindOf(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (
	kind schema.GroupVersionKind, ok bool) {
	var written metav1.TypeMeta
	if _, untyped := into.(runtime.Unstructured); untyped || !decode.Into(data, &written) {
		return kind, false
	}
	if into != nil {
		kinds, _, err := s.scheme.ObjectKinds(into)
		if err != nil {
			return kind, false
		}
		if written == (metav1.TypeMeta{}) && defaults == nil {
			return kinds[0], true
		}
	}
	kind = written.GroupVersionKind()
	return kind, kind.Kind != "" && kind.Version != ""
}
