package integration

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes/scheme"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"

	"github.com/kubelith/kubelith/go/k8s"
)

func newCoreClient(config rest.Config) *corev1client.CoreV1Client {
	config.APIPath, config.GroupVersion = "/api", &corev1.SchemeGroupVersion
	config.ContentType = runtime.ContentTypeJSON
	config.NegotiatedSerializer = k8s.NewSerializer(scheme.Scheme)
	return corev1client.New(must(rest.RESTClientFor(&config)))
}

func TestLiveListAndWatch(t *testing.T) {
	folder := os.Getenv("KUBELITH_CONTROL_PLANE")
	if folder == "" {
		t.Skip("KUBELITH_CONTROL_PLANE names no API server")
	}
	setting := func(name string) string {
		return string(bytes.TrimSpace(must(os.ReadFile(filepath.Join(folder, name)))))
	}
	config := rest.Config{
		Host:            setting("url"),
		BearerToken:     setting("token"),
		TLSClientConfig: rest.TLSClientConfig{CAFile: filepath.Join(folder, "ca.crt")},
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	pods := newCoreClient(config).Pods("default")
	standardPods := must(corev1client.NewForConfig(&config)).Pods("default")

	labels := map[string]string{"test": "go-" + time.Now().Format("150405.000000")}
	selected := metav1.ListOptions{LabelSelector: "test=" + labels["test"]}
	events := must(pods.Watch(ctx, selected))
	defer events.Stop()
	created := must(pods.Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{GenerateName: "serializer-", Labels: labels, Annotations: map[string]string{"text": "<𝄞>\n"}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "web", Image: "web:2.4"}}},
	}, metav1.CreateOptions{}))

	got, want := must(pods.List(ctx, selected)), must(standardPods.List(ctx, selected))
	if len(got.Items) != 1 || !reflect.DeepEqual(got.Items, want.Items) {
		t.Errorf("listed %v, want %v", got.Items, want.Items)
	}
	if err := pods.Delete(ctx, created.Name, *metav1.NewDeleteOptions(0)); err != nil {
		t.Fatal(err)
	}
	if _, err := pods.Get(ctx, created.Name, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
		t.Errorf("getting a deleted pod gave %v", err)
	}
	if event := <-events.ResultChan(); event.Type != watch.Added || !reflect.DeepEqual(event.Object, created) {
		t.Errorf("the first event is %v, want the pod that was created", event)
	}
	for event := range events.ResultChan() {
		if event.Type == watch.Deleted {
			return
		}
	}
	t.Error("the watch ended before the pod's deletion")
}
