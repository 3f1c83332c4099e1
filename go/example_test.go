package kubelith_test

import (
	"errors"
	"fmt"
	"log"

	kubelith "github.com/kubelith/kubelith/go"
	corev1 "github.com/kubelith/kubelith/go/api/core/v1"
)

func Example() {
	validator, err := kubelith.NewValidator(kubelith.Release("1.34"))
	if err != nil {
		log.Fatal(err)
	}
	defer validator.Close()

	err = validator.ValidateBytes([]byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: Settings}"))
	var findings kubelith.Findings
	if errors.As(err, &findings) {
		fmt.Println(findings[0].Line, findings[0].Field, findings[0].Reason)
	}
	// Output: 3 metadata.name FieldValueInvalid
}

var manifest = []byte(`
apiVersion: v1
kind: PodList
items:
- metadata: {name: web}
  spec:
    containers: [{name: app, image: "web:2.4", resources: {limits: {cpu: 250m}}}]
`)

func Example_views() {
	pods, err := corev1.ParsePodList(manifest)
	if err != nil {
		log.Fatal(err)
	}
	for _, pod := range pods.Items().All() {
		for _, container := range pod.Spec().Containers().All() {
			cpu, _ := container.Resources().Limits().Get(corev1.ResourceCPU)
			fmt.Println(pod.Name(), container.Image(), cpu)
		}
	}
	// Output: web web:2.4 250m
}

var nodes = []byte(`
apiVersion: v1
kind: Node
metadata: {name: gpu-1}
spec: {taints: [{key: gpu, effect: NoExecute}]}
`)

func ExampleCluster() {
	validator, err := kubelith.NewValidator()
	if err != nil {
		log.Fatal(err)
	}
	cluster, err := validator.NewCluster()
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(cluster.Add(nodes), cluster.Add(manifest)); err != nil {
		log.Fatal(err)
	}
	placement, err := cluster.Place()
	if err != nil {
		log.Fatal(err)
	}
	for _, fit := range placement.Fits {
		fmt.Println(fit.Pod, fit.Node, fit.Schedulable, fit.Reason)
	}
	// Output: default/web gpu-1 false taint
}
