package integration

import (
	"bytes"
	"os"
	"reflect"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	standard "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"
	apiregistrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	"github.com/kubelith/kubelith/go/k8s/internal/decode"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// eachObject gives each text of KUBELITH_OBJECTS, a file of built-in objects in JSON Lines, with what apimachinery
// makes of it. Without that, it takes those of the repository's own.
func eachObject(t *testing.T, check func(text []byte, want runtime.Object)) {
	types := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(scheme.AddToScheme, apiextensionsv1.AddToScheme, apiregistrationv1.AddToScheme)
	if err := builder.AddToScheme(types); err != nil {
		t.Fatal(err)
	}
	path, isGiven := os.LookupEnv("KUBELITH_OBJECTS")
	if !isGiven {
		path = "../../../tests/data/coverage.jsonl"
	}
	compared := 0
	for text := range bytes.Lines(must(os.ReadFile(path))) {
		var written metav1.TypeMeta
		if err := standard.Unmarshal(text, &written); err != nil {
			t.Fatal(err)
		}
		if !isGiven && !types.Recognizes(written.GroupVersionKind()) {
			continue // a custom resource
		}
		want := must(types.New(written.GroupVersionKind()))
		if err := standard.Unmarshal(text, want); err != nil {
			t.Fatalf("%v in %s", err, text)
		}
		check(text, want)
		compared++
	}
	if t.Logf("compared %d objects", compared); compared < 100 {
		t.Error("too few")
	}
}

// This goes below k8s.Unmarshal, which would pass by handing every object to apimachinery.
func TestStructsEqualApimachinerys(t *testing.T) {
	eachObject(t, func(text []byte, want runtime.Object) {
		got := reflect.New(reflect.TypeOf(want).Elem()).Interface()
		if !decode.Into(text, got) {
			t.Errorf("left to apimachinery: %.500s", text)
		} else if !reflect.DeepEqual(got, want) {
			t.Errorf("%.500s:\n got %v\nwant %v", text, got, want)
		}
	})
}
