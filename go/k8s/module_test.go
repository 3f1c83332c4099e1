package k8s_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	kubelith "github.com/kubelith/kubelith/go"
)

// Go raises a project's modules to those that a dependency requires, and Kubernetes' own must stay in step.
func TestTheModuleRequiresTheOldestRelease(t *testing.T) {
	want := "v0." + strings.TrimPrefix(kubelith.Releases()[0], "1.") + ".0"
	required := regexp.MustCompile(`\sk8s.io/(?:api|apimachinery|client-go) (\S+)`).
		FindAllSubmatch(must(os.ReadFile("go.mod"))(t), -1)
	if len(required) == 0 {
		t.Error("go.mod requires no module of Kubernetes")
	}
	for _, match := range required {
		if string(match[1]) != want {
			t.Errorf("%s is not of %s", match[0], want)
		}
	}
}
