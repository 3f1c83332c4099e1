package kubelith_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	kubelith "github.com/kubelith/kubelith/go"
	apiextensionsv1 "github.com/kubelith/kubelith/go/api/apiextensions/v1"
	corev1 "github.com/kubelith/kubelith/go/api/core/v1"
)

func parsed[T any](t *testing.T, parse func([]byte) (T, error), text string) T {
	t.Helper()
	data := []byte(text)
	view, err := parse(data)
	if err != nil {
		t.Fatal(err)
	}
	clear(data)
	return view
}

// printsAs checks values by how they print.
func printsAs(t *testing.T, want string) func(...any) {
	return func(values ...any) {
		t.Helper()
		if got := strings.TrimSuffix(fmt.Sprintln(values...), "\n"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

const podJSON = `{"metadata":{"name":"a","name":"b\u00e9\ud834\udd1e","generation":-5000000000,"unknown":[{}],
"labels":{"z":"1","a":"2","\u006d":null,"z":"3"},"creationTimestamp":"2024-05-01T14:00:00+02:00",
"deletionTimestamp":"2024-05-01T12:00:00.5Z","managedFields":[{"fieldsV1":{"f:a":{}}}]},
"spec":{"priority":0.0,"hostPID":true,"dnsPolicy":"None","volumes":[],"affinity":null,"overhead":{"cpu":2,"memory":"1Gi"},
"containers":[{"args":["x","y"],"livenessProbe":{"httpGet":{"port":"web"},"tcpSocket":{"port":80}}}]}}`

func TestEachSortOfField(t *testing.T) {
	large := strings.Replace(podJSON, `"unknown"`, strings.Repeat(" ", 2<<20)+`"unknown"`, 1)
	for _, text := range []string{podJSON, "\ufeff" + podJSON, "\r\n " + podJSON, large} {
		pod := parsed(t, corev1.ParsePod, text)
		metadata, spec := pod.ObjectMeta(), pod.Spec()
		printsAs(t, "bé𝄞 -5000000000 true true")(pod.Name(), metadata.Generation(), spec.HostPID(), spec.DNSPolicy() == corev1.DNSNone)
		printsAs(t, "3 map[a:2 m: z:3]")(pod.Labels().Len(), maps.Collect(pod.Labels().All()))
		printsAs(t, "3 true")(pod.Labels().Get("z"))
		printsAs(t, " false")(pod.Labels().Get("b"))
		printsAs(t, "2024-05-01 12:00:00 +0000 UTC")(metadata.CreationTimestamp())
		printsAs(t, "2024-05-01 12:00:00.5 +0000 UTC")(metadata.DeletionTimestamp())
		printsAs(t, `{"f:a":{}}`)(string(metadata.ManagedFields().At(0).FieldsV1()))
		printsAs(t, "0 true")(spec.Priority())
		printsAs(t, "0 false")(spec.ActiveDeadlineSeconds())
		printsAs(t, "true false false")(spec.Volumes().IsSet(), spec.Tolerations().IsSet(), spec.Affinity().IsSet())
		printsAs(t, "0")(spec.Affinity().PodAffinity().RequiredDuringSchedulingIgnoredDuringExecution().Len())
		printsAs(t, "map[cpu:2 memory:1Gi]")(maps.Collect(spec.Overhead().All()))
		container := spec.Containers().At(0)
		printsAs(t, "[x y] web")(slices.Collect(container.Args().Values()), container.LivenessProbe().HTTPGet().Port())
		printsAs(t, "80 true")(container.LivenessProbe().TCPSocket().Port().Int())
	}
	printsAs(t, "[104 105] true")(parsed(t, corev1.ParseSecret, "data: {a: aGk=}").Data().Get("a"))

	schema := parsed(t, apiextensionsv1.ParseCustomResourceDefinition, `spec: {versions: [{schema: {openAPIV3Schema:
  {maximum: 1.5, default: [a], additionalProperties: true, items: {type: string}, dependencies: {a: [b]}}}}]}`).
		Spec().Versions().At(0).Schema().OpenAPIV3Schema()
	printsAs(t, "1.5 true")(schema.Maximum())
	dependency, _ := schema.Dependencies().Get("a")
	printsAs(t, `["a"] true string b false`)(string(schema.Default()), schema.AdditionalProperties().Allows(),
		schema.Items().Schema().Type(), dependency.Property().At(0), dependency.Schema().IsSet())
}

func TestWhatCannotBeParsedHasALine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "1 empty-input",
		"{\n\"items\":[":                       "2 json-syntax",
		"items: []\n---\nitems: []":            "3 several-documents",
		"apiVersion: v1\nkind: Service":        "2 wrong-kind",
		"kind: List\nitems:\n- kind: Service":  "3 wrong-kind",
		"items:\n- spec:\n    priority: high":  "3 type",
		"items:\n- spec: {priority: 1.5}":      "2 type",
		"{\"items\":[\n{\"spec\":[]}]}":        "2 type",
		"items:\n- status: {startTime: never}": "2 type",
		"- a":                                  "1 type",
	} {
		var finding kubelith.Finding
		if _, err := corev1.ParsePodList([]byte(text)); !errors.As(err, &finding) {
			t.Errorf("%q gave %v", text, err)
		}
		printsAs(t, want)(finding.Line, finding.Rule)
	}
}

func TestValidatingViews(t *testing.T) {
	validator := newValidator(t)
	const items = `items:
- {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}]}}
- {apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a}], hostname: b}}
- {apiVersion: v1, kind: Pod, metadata: {name: c}, spec: {containers: [{name: a}]}}`
	const missing = "6 spec.containers[0].image FieldValueRequired"
	for _, head := range []string{"apiVersion: v1\nkind: List\n", "apiVersion: v1\nkind: PodList\n", "\n\n"} {
		list := parsed(t, corev1.ParsePodList, head+items)
		pods := list.Items()
		wantFindings(t, validator.Validate(list), missing)
		wantFindings(t, validator.Validate(pods.At(1)))
		wantFindings(t, validator.Validate(pods.At(2)), missing)
		wantFindings(t, validator.ValidateUpdate(pods.At(1), pods.At(0)), "5 spec FieldValueForbidden")
	}
	wantFindings(t, validator.Validate(parsed(t, corev1.ParsePod, string(pod("hostnam: a")))), "6 spec.hostnam UnknownField")
	for _, empty := range []kubelith.Object{nil, corev1.Pod{}} {
		if err := validator.Validate(empty); err == nil || errors.As(err, new(kubelith.Findings)) {
			t.Errorf("an empty view gave %v", err)
		}
	}
}

func TestReadingAViewAllocatesNothing(t *testing.T) {
	pods, seen := parsed(t, corev1.ParsePodList, string(manifest)), 0
	allocations := testing.AllocsPerRun(10, func() {
		for _, pod := range pods.Items().All() {
			for _, quantity := range pod.Spec().Containers().At(0).Resources().Limits().All() {
				seen += len(pod.Name()) + len(quantity)
			}
		}
	})
	printsAs(t, "0 true")(allocations, seen > 0)
}
