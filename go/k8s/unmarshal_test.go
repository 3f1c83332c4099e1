package k8s_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/netip"
	"os"
	"reflect"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	standard "k8s.io/apimachinery/pkg/util/json"

	"github.com/kubelith/kubelith/go/k8s"
)

const coverage = "../../tests/data/coverage.jsonl"

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func trimmed(t testing.TB, path string) []byte { return bytes.TrimSpace(must(os.ReadFile(path))(t)) }

// compare decodes each text in turn into one new value, both ways.
func compare(t *testing.T, goType reflect.Type, texts ...[]byte) {
	t.Helper()
	got, want := reflect.New(goType).Interface(), reflect.New(goType).Interface()
	for _, text := range texts {
		scratch := bytes.Clone(text)
		gotErr, wantErr := k8s.Unmarshal(scratch, got), standard.Unmarshal(text, want)
		clear(scratch)
		if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) {
			t.Fatalf("%.2000s as %v: the error is %v, want %v", text, goType, gotErr, wantErr)
		}
		if wantErr != nil {
			return
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("%.2000s as %v:\n got %.9000s\nwant %.9000s", text, goType, fmt.Sprintf("%#v", got), fmt.Sprintf("%#v", want))
		}
	}
}

type inner struct {
	Depth int `json:"depth"`
}

type hiding struct {
	inner
	Depth string `json:"depth"`
}

type quoted struct {
	Count int `json:"count,string"`
}

// custom is like the type of a custom resource, with all else that encoding/json allows.
type custom struct {
	metav1.TypeMeta `json:",inline"`
	inner
	Untagged string
	Skipped  string                         `json:"-"`
	Next     *custom                        `json:"next"`
	Twice    **string                       `json:"twice"`
	Any      any                            `json:"any"`
	Values   map[string]any                 `json:"values"`
	ByNumber map[int]string                 `json:"byNumber"`
	Nested   map[string][]*inner            `json:"nested"`
	Grid     [][]float64                    `json:"grid"`
	Pair     [2]int32                       `json:"pair"`
	Small    uint8                          `json:"small"`
	Data     map[corev1.ResourceName][]byte `json:"data"`
	Raw      runtime.RawExtension           `json:"raw"`
	Message  json.RawMessage                `json:"message"`
	Number   json.Number                    `json:"number"`
	Address  *netip.Addr                    `json:"address"`
	Wait     *metav1.Duration               `json:"wait"`
	When     *metav1.Time                   `json:"when"`
	Micro    metav1.MicroTime               `json:"micro"`
	Hiding   hiding                         `json:"hiding"`
	Quoted   quoted                         `json:"quoted"`
}

var oddTexts = []string{
	``, ` `, `null`, `[]`, `"a"`, `{}`, `{} x`, "\ufeff{}", `{"kind":"a",}`, "kind: Pod", `{"Kind":"a","kind":"b","KIND":"c"}`,
	`{"kind":"\ud834\udd1e \ud834 \u0000\/"}`, "{\"kind\":\"\xff\"}", `{"\u006bind":"a"}`, `{"unknown":[1e999,{"a":tru}]}`,
	`{"metadata":null,"spec":{"containers":[],"volumes":null,"nodeSelector":{},"priority":null,"hostPID":null}}`,
	`{"metadata":{"labels":{"b":"1","a":null,"b":"2"},"labels":{"c":"3"},"name":"a"},"metadata":{"namespace":"b"}}`,
	`{"spec":{"containers":[{"name":"a","args":["x","y"]},{"name":"b"}],"containers":[{"args":[null]}],"containers":[{},{},null]}}`,
	`{"spec":{"priority":-0}}`, `{"spec":{"priority":1.0}}`, `{"spec":{"priority":2147483648}}`, `{"spec":{"priority":"1"}}`,
	`{"metadata":{"generation":-9223372036854775808}}`, `{"metadata":{"generation":9223372036854775808}}`,
	`{"spec":{"overhead":{"cpu":0.50,"memory":" 1Gi ","a":null,"b":1e3}}}`, `{"spec":{"overhead":{"cpu":"x","cpu":"1"}}}`,
	`{"metadata":{"creationTimestamp":"2024-02-29T1:02:03,5+02:00","deletionTimestamp":"0001-01-01T00:00:00Z"}}`,
	`{"metadata":{"creationTimestamp":"2024-02-29T01:02:03.0000000001-24:00"}}`, `{"metadata":{"creationTimestamp":""}}`,
	`{"metadata":{"creationTimestamp":null,"managedFields":[{"fieldsV1":{ "f:a" : {} }},{"fieldsV1":null},{"fieldsV1":"x"}]}}`,
	`{"spec":{"containers":[{"livenessProbe":{"httpGet":{"port":"web","port":80},"tcpSocket":{"port":"a","port":null}}}]}}`,
	`{"depth":1,"Untagged":"a","Skipped":"b","-":"c","next":{"next":{"twice":"a"}},"any":[1,1.5,{"a":null}],"values":{"n":9007199254740993}}`,
	`{"byNumber":{"1":"a"},"nested":{"a":[null,{"depth":2}],"b":null},"grid":[[1,-0,1e-999],[],null],"pair":[1],"small":255}`,
	`{"data":{"a":"YQ==","b":"","c":null,"d":"Y\nQ=="},"raw":{ "a" : "\u003c" },"message":null,"number":1.50}`, `{"data":{"a":[1]}}`,
	`{"data":{"a":"YQ"}}`, `{"grid":[[1e999]]}`, `{"small":256}`, `{"raw":null,"any":null,"next":null,"when":null,"values":null}`,
	`{"address":"::1","wait":"1m","when":"2024-01-01T00:00:00Z","micro":"2024-01-01T00:00:00.000001Z"}`,
	`{"hiding":{"depth":"a"},"quoted":{"count":"1"}}`,
	strings.Repeat(`{"next":`, 1500) + "null" + strings.Repeat("}", 1500),
}

// The second text is read over what the first has left.
func FuzzUnmarshal(f *testing.F) {
	previous := []byte("{}")
	seed := func(text []byte) {
		f.Add(text, previous)
		previous = text
	}
	for _, text := range oddTexts {
		seed([]byte(text))
	}
	for line := range bytes.Lines(trimmed(f, coverage)) {
		if bytes.Contains(line, []byte(`"kind":"Pod"`)) {
			seed(line)
		}
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		compare(t, reflect.TypeFor[corev1.Pod](), first, second)
		compare(t, reflect.TypeFor[custom](), first, second)
	})
}

func TestOtherTargets(t *testing.T) {
	text := []byte(`{"apiVersion":"v1","kind":"Pod","spec":{"priority":1}}`)
	compare(t, reflect.TypeFor[unstructured.Unstructured](), text)
	compare(t, reflect.TypeFor[map[string]any](), text)
	compare(t, reflect.TypeFor[*corev1.Pod](), text, []byte("null"))
	compare(t, reflect.TypeFor[[]corev1.Pod](), []byte("["+string(text)+"]"))
	for _, target := range []any{nil, corev1.Pod{}, (*corev1.Pod)(nil)} {
		if k8s.Unmarshal(text, target) == nil {
			t.Errorf("no error for a %T", target)
		}
	}
}
