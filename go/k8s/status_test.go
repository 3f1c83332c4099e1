package k8s_test

import (
	"errors"
	"fmt"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	kubelith "github.com/kubelith/kubelith/go"
	"github.com/kubelith/kubelith/go/k8s"
)

func TestFindingsAreTheServersErrors(t *testing.T) {
	validator := must(k8s.NewValidator(newScheme()))(t)
	err := validator.Validate(deploymentFor("web", ""))
	if _, isFindings := err.(kubelith.Findings); !isFindings || !apierrors.IsInvalid(fmt.Errorf("wrapped: %w", err)) {
		t.Fatalf("got %#v", err)
	}
	cause, _ := apierrors.StatusCause(err, metav1.CauseTypeFieldValueRequired)
	details := k8s.StatusError(err).Status().Details
	if cause.Field != "spec.template.spec.containers[0].image" || details.Group != "apps" || details.Name != "shop" {
		t.Errorf("got %v", details)
	}
	if one := err.(kubelith.Findings)[0]; !apierrors.IsInvalid(one) || !errors.As(one, new(*apierrors.StatusError)) {
		t.Error("one finding does not convert")
	}

	misspelt := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": "a"}, "dta": "",
	}}
	if err := validator.Validate(misspelt); !apierrors.IsBadRequest(err) || apierrors.IsInvalid(err) {
		t.Errorf("an unknown field gave %v", k8s.StatusError(err))
	}
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: "a"}, Spec: deploymentFor("web", "a").Spec.Template.Spec}
	if err := must(validator.With(kubelith.PodSecurity("restricted")))(t).Validate(pod); !apierrors.IsForbidden(err) {
		t.Errorf("Pod Security gave %v", k8s.StatusError(err))
	}
	if k8s.StatusError(nil) != nil || k8s.StatusError(errors.New("other")) != nil {
		t.Error("a status came of no findings")
	}
}

func TestAWriteOfStatus(t *testing.T) {
	status := must(must(k8s.NewValidator(newScheme()))(t).With(kubelith.Subresource("status")))(t)
	current, next := deploymentFor("web", "a"), deploymentFor("web", "a")
	next.Status = appsv1.DeploymentStatus{Replicas: 1, ReadyReplicas: 2}
	wantField(t, status.ValidateUpdate(next, current), "status.readyReplicas")
}
