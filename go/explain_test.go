package kubelith_test

import (
	"slices"
	"strings"
	"testing"

	kubelith "github.com/kubelith/kubelith/go"
)

func TestExplain(t *testing.T) {
	validator, err := kubelith.NewValidator(kubelith.Release("1.34"))
	if err != nil {
		t.Fatal(err)
	}
	defer validator.Close()

	kinds, err := validator.Kinds()
	deployment := kubelith.Kind{APIVersion: "apps/v1", Kind: "Deployment", SnakeName: "deployment", Plural: "deployments", Namespaced: true}
	if err != nil || !slices.Contains(kinds, deployment) {
		t.Fatalf("Kinds() = %v, %v", kinds, err)
	}
	for _, kind := range kinds {
		if root, err := validator.Explain(kind.APIVersion, kind.Kind, -1); err != nil || root.Fields[0].SnakeName != "api_version" {
			t.Errorf("%v cannot be explained: %v", kind, err)
		}
	}

	ports, err := validator.Explain("", "Pod.spec.containers.ports", 1)
	if err != nil {
		t.Fatal(err)
	}
	protocol := ports.Items.Fields[3]
	if ports.Type != "list" || protocol.Name != "protocol" || string(protocol.Default) != `"TCP"` || len(protocol.Enum) != 3 {
		t.Errorf("got %+v in a %s", protocol, ports.Type)
	}
	if _, err := validator.Explain("", "Pod.spce", 1); err == nil || !strings.Contains(err.Error(), `did you mean "spec"`) {
		t.Errorf("a misspelt field gave %v", err)
	}
}
