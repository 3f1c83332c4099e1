package k8s_test

import (
	"errors"
	"reflect"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	kubelith "github.com/kubelith/kubelith/go"
	"github.com/kubelith/kubelith/go/k8s"
)

func newScheme() *runtime.Scheme {
	scheme := runtime.NewScheme()
	if err := errors.Join(appsv1.AddToScheme(scheme), corev1.AddToScheme(scheme)); err != nil {
		panic(err)
	}
	return scheme
}

// deploymentFor stands for a controller's code.
func deploymentFor(name, image string) *appsv1.Deployment {
	labels := map[string]string{"app": name}
	return &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Name: "shop"},
		Spec: appsv1.DeploymentSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels},
			Template: corev1.PodTemplateSpec{
				ObjectMeta: metav1.ObjectMeta{Labels: labels},
				Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: name, Image: image}}},
			},
		},
	}
}

func TestTheServerWouldAcceptOurDeployment(t *testing.T) {
	validator, err := k8s.NewValidator(newScheme(), kubelith.Release("1.34"))
	if err != nil {
		t.Fatal(err)
	}
	defer validator.Close()

	current := deploymentFor("web", "web:2.4")
	if err := validator.Validate(current); err != nil {
		t.Error(err)
	}
	if err := validator.ValidateUpdate(deploymentFor("web", "web:2.5"), current); err != nil {
		t.Error(err)
	}
}

func wantField(t *testing.T, err error, field string) {
	t.Helper()
	var findings kubelith.Findings
	if !errors.As(err, &findings) || len(findings) != 1 || findings[0].Field != field || findings[0].Line != 0 {
		t.Errorf("got %v, want a finding at %s with no line", err, field)
	}
}

func TestFindings(t *testing.T) {
	validator := must(k8s.NewValidator(newScheme()))(t)
	invalid := deploymentFor("web", "")
	const image = "spec.template.spec.containers[0].image"
	wantField(t, validator.Validate(invalid), image)
	wantField(t, validator.Validate(&appsv1.DeploymentList{Items: []appsv1.Deployment{*invalid}}), image)
	wantField(t, validator.ValidateUpdate(deploymentFor("api", "a"), deploymentFor("web", "a")), "spec.selector")
	wantField(t, validator.Validate(&unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "v1", "kind": "ConfigMap", "metadata": map[string]any{"name": "No"},
	}}), "metadata.name")
	_, err := validator.DryRun(invalid, nil)
	wantField(t, err, image)
	if !reflect.DeepEqual(invalid, deploymentFor("web", "")) {
		t.Error("the object was changed")
	}
}

func TestDryRunGivesDefaults(t *testing.T) {
	validator := must(k8s.NewValidator(newScheme()))(t)
	stored := must(validator.DryRun(deploymentFor("web", "web:2.4"), (*appsv1.Deployment)(nil)))(t).(*appsv1.Deployment)
	if *stored.Spec.Replicas != 1 || stored.Spec.Strategy.RollingUpdate.MaxSurge.StrVal != "25%" {
		t.Errorf("got %v", stored.Spec)
	}
}

func TestAnObjectOfNoKnownKindIsNotAFinding(t *testing.T) {
	validator := must(k8s.NewValidator(nil))(t)
	for _, object := range []*appsv1.Deployment{nil, deploymentFor("web", "a")} {
		if err := validator.Validate(object); err == nil || errors.As(err, new(kubelith.Findings)) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAHalfFilledTypeMetaIsCompleted(t *testing.T) {
	validator := must(k8s.NewValidator(newScheme()))(t)
	for _, given := range []metav1.TypeMeta{{}, {Kind: "Deployment"}, {APIVersion: "apps/v1"}} {
		deployment := deploymentFor("web", "")
		deployment.TypeMeta = given
		for _, object := range []runtime.Object{
			deployment,
			&appsv1.DeploymentList{Items: []appsv1.Deployment{*deployment}},
			&corev1.List{Items: []runtime.RawExtension{{Object: deployment}}},
		} {
			wantField(t, validator.Validate(object), "spec.template.spec.containers[0].image")
		}
		if deployment.TypeMeta != given {
			t.Error("the object was changed")
		}
	}
	misnamed := deploymentFor("web", "a")
	misnamed.Kind = "Deploymnet"
	wantField(t, validator.Validate(misnamed), "kind")
}
