package integration

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/cache"

	"github.com/kubelith/kubelith/go/k8s/k8stest"
)

func TestInProcessServer(t *testing.T) {
	for _, format := range []string{runtime.ContentTypeJSON, runtime.ContentTypeProtobuf} {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			config := k8stest.Start(t)
			config.ContentType = format
			client := must(corev1client.NewForConfig(config))
			phases := make(chan corev1.PodPhase, 10)
			_, informer := cache.NewInformerWithOptions(cache.InformerOptions{
				ListerWatcher: cache.NewFilteredListWatchFromClient(client.RESTClient(), "pods", "", func(*metav1.ListOptions) {}),
				ObjectType:    &corev1.Pod{},
				Handler:       cache.ResourceEventHandlerFuncs{UpdateFunc: func(_, pod any) { phases <- pod.(*corev1.Pod).Status.Phase }},
			})
			go informer.RunWithContext(t.Context())
			if !cache.WaitForCacheSync(t.Context().Done(), informer.HasSynced) {
				t.Fatal("the informer did not start")
			}

			pods := client.Pods("default")
			pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "web"}}
			if _, err := pods.Create(t.Context(), pod, metav1.CreateOptions{}); !apierrors.IsInvalid(err) {
				t.Errorf("a pod with no container gave %v", err)
			}
			pod.Spec.Containers = []corev1.Container{{Name: "web", Image: "web"}}
			pod = must(pods.Create(t.Context(), pod, metav1.CreateOptions{}))
			pod.Status.Phase = corev1.PodRunning
			must(pods.UpdateStatus(t.Context(), pod, metav1.UpdateOptions{}))
			if phase := <-phases; phase != corev1.PodRunning {
				t.Errorf("the informer saw the phase %q", phase)
			}
			if _, err := pods.Update(t.Context(), pod, metav1.UpdateOptions{}); !apierrors.IsConflict(err) {
				t.Errorf("a stale update gave %v", err)
			}

			config.Impersonate.UserName = "nobody"
			stranger := must(corev1client.NewForConfig(config)).Pods("default")
			if _, err := stranger.List(t.Context(), metav1.ListOptions{}); !apierrors.IsForbidden(err) {
				t.Errorf("a stranger got %v", err)
			}
		})
	}
}
