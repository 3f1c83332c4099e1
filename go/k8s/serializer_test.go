package k8s_test

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/kubelith/kubelith/go/k8s"
)

func newCoreClient(config rest.Config) (*corev1client.CoreV1Client, error) {
	config.APIPath, config.GroupVersion = "/api", &corev1.SchemeGroupVersion
	config.ContentType = runtime.ContentTypeJSON
	config.NegotiatedSerializer = k8s.NewSerializer(scheme.Scheme)
	client, err := rest.RESTClientFor(&config)
	return corev1client.New(client), err
}

func TestSerializerDecodesAsTheStandardOneDoes(t *testing.T) {
	decoderOf := func(codecs runtime.NegotiatedSerializer) runtime.Decoder {
		format, _ := runtime.SerializerInfoForMediaType(codecs.SupportedMediaTypes(), runtime.ContentTypeJSON)
		return format.Serializer
	}
	ours, theirs := decoderOf(k8s.NewSerializer(scheme.Scheme)), decoderOf(scheme.Codecs.WithoutConversion())
	targets := []runtime.Object{nil, &corev1.Pod{}, &metav1.WatchEvent{}, &unstructured.Unstructured{}, &runtime.Unknown{}}
	for _, data := range []string{
		`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"}}`,
		`{"apiVersion":"v1","kind":"Status","code":404}`,
		`{"apiVersion":"example.com/v1","kind":"Widget"}`,
		`{"apiVersion":"a/b/c","kind":"Pod"}`,
		`{"apiVersion":"v1","kind":"Pod","spec":[]}`,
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
				if got, want := decode(ours), decode(theirs); !reflect.DeepEqual(got, want) {
					t.Errorf("%s into %T with defaults %v: got %v, want %v", data, target, defaults, got, want)
				}
			}
		}
	}
}

func TestLiveListAndWatch(t *testing.T) {
	folder := os.Getenv("KUBELITH_CONTROL_PLANE")
	if folder == "" {
		t.Skip("KUBELITH_CONTROL_PLANE names no API server")
	}
	config := rest.Config{
		Host:            string(trimmed(t, filepath.Join(folder, "url"))),
		BearerToken:     string(trimmed(t, filepath.Join(folder, "token"))),
		TLSClientConfig: rest.TLSClientConfig{CAFile: filepath.Join(folder, "ca.crt")},
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	pods := must(newCoreClient(config))(t).Pods("default")
	standardPods := must(corev1client.NewForConfig(&config))(t).Pods("default")

	labels := map[string]string{"test": "go-" + time.Now().Format("150405.000000")}
	selected := metav1.ListOptions{LabelSelector: "test=" + labels["test"]}
	events := must(pods.Watch(ctx, selected))(t)
	defer events.Stop()
	created := must(pods.Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "serializer-", Labels: labels, Annotations: map[string]string{"text": "<𝄞>\n"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "web:2.4"}}},
	}, metav1.CreateOptions{}))(t)

	got, want := must(pods.List(ctx, selected))(t), must(standardPods.List(ctx, selected))(t)
	if len(got.Items) != 1 || !reflect.DeepEqual(got.Items, want.Items) {
		t.Errorf("listed %v, want %v", got.Items, want.Items)
	}
	if err := pods.Delete(ctx, created.Name, *metav1.NewDeleteOptions(0)); err != nil {
		t.Fatal(err)
	}
	if event := <-events.ResultChan(); event.Type != watch.Added || !reflect.DeepEqual(event.Object, created) {
		t.Errorf("the first event is %v, want the pod that was created", event)
	}
	if _, err := pods.Get(ctx, created.Name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		t.Errorf("getting a deleted pod gave %v", err)
	}
}
