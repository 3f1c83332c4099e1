package k8s_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	standard "k8s.io/apimachinery/pkg/util/json"

	"github.com/kubelith/kubelith/go/k8s"
)

const listedPod = `{"metadata":{"name":"web-%d","labels":{"a":"\u00e9","b":null},"annotations":{"note":"%s"}},"spec":{` +
	`"priority":%[1]d,"overhead":{"cpu":"250m","huge":"123456789012345678901234567890"},"containers":[{"args":["x"],` +
	`"env":[{"name":"A"},{"name":"B","valueFrom":{"fieldRef":{"fieldPath":"metadata.name"}}}]}]}}`

// pods gives the items of a list, each with a note of some bytes.
func pods(count, noteSize int) string {
	items := make([]string, count)
	for i := range items {
		items[i] = fmt.Sprintf(listedPod, i, strings.Repeat("n", noteSize))
	}
	return strings.Join(items, ",")
}

// Enough for several batches.
var manyPods = pods(150, 5000)

func TestLongLists(t *testing.T) {
	plain := `{"kind":"PodList","metadata":{"continue":"a"},"items":[` + manyPods + `]}`
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(plain), "", "  "); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"plain":                    plain,
		"indented":                 indented.String(),
		"members after the items":  `{"items":[` + manyPods + `],"kind":"List","metadata":{"continue":"a"}}`,
		"small items after large":  `{"items":[` + manyPods + `,null,` + pods(1500, 0) + `]}`,
		"large items after small":  `{"items":[` + pods(900, 0) + `,` + manyPods + `]}`,
		"one item":                 `{"items":[` + pods(1, 600_000) + `]}`,
		"no item":                  `{"items":[],"other":[` + manyPods + `]}`,
		"items of something else":  `{"other":{"items":[` + manyPods + `]}}`,
		"a key that ends in items": `{"items":null,"x\"items":[` + manyPods + `]}`,
		"items again":              `{"items":[` + manyPods + `],"items":[{"kind":"Pod"}]}`,
		"items before":             `{"\u0069tems":[{"kind":"Pod"}],"items":[` + manyPods + `]}`,
		"null after":               `{"items":[` + manyPods + `],"items":null}`,
		"an item of another type":  `{"items":[` + manyPods + `,1]}`,
		"a wrong quantity":         `{"items":[` + manyPods + `,{"spec":{"overhead":{"cpu":"x"}}}]}`,
	} {
		t.Run(name, func(t *testing.T) { compare(t, reflect.TypeFor[corev1.PodList](), []byte(text)) })
	}
	t.Run("over another list", func(t *testing.T) {
		compare(t, reflect.TypeFor[corev1.PodList](), []byte(`{"items":[{"kind":"Pod"}]}`), []byte(plain))
	})
	t.Run("of a custom type", func(t *testing.T) {
		item := `{"nested":{"a":[null,{"depth":2}]},"grid":[[1],[]],"next":{"twice":"a"},"Untagged":"` + strings.Repeat("n", 2000) + `"}`
		compare(t, reflect.TypeFor[listOf[custom]](), []byte(`{"items":[`+strings.Repeat(item+",", 400)+`{}]}`))
	})
}

type listOf[T any] struct {
	Items []T `json:"items"`
}

func TestAMalformedLongListFillsNothing(t *testing.T) {
	for _, end := range []string{``, `,`, `,]}`, `}`, `]`, `]}}`, `{}]}`, `],"kind":}`} {
		text := []byte(`{"kind":"PodList","items":[` + manyPods + end)
		var list corev1.PodList
		got, want := k8s.Unmarshal(text, &list), standard.Unmarshal(text, new(corev1.PodList))
		if got == nil || got.Error() != want.Error() || !reflect.DeepEqual(list, corev1.PodList{}) {
			t.Errorf("ending in %q: got %v and %d items, want %v", end, got, len(list.Items), want)
		}
	}
}

func TestChangingOneItemOfALongListChangesNoOther(t *testing.T) {
	text := []byte(`{"items":[` + manyPods + `]}`)
	var got, want corev1.PodList
	if k8s.Unmarshal(text, &got) != nil || standard.Unmarshal(text, &want) != nil {
		t.Fatal("the list cannot be read")
	}
	for _, list := range []corev1.PodList{got, want} {
		for i := 0; i < len(list.Items); i += 2 {
			spec := &list.Items[i].Spec
			*spec.Priority = -1
			container := &spec.Containers[0]
			container.Args = append(container.Args, "more")
			container.Env = append(container.Env, corev1.EnvVar{Name: "C"})
			huge := spec.Overhead["huge"]
			huge.Add(resource.MustParse("1")) // in place, for an amount of this size
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Error("the lists differ")
	}
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestAnItemThatIsKeptDoesNotKeepItsNeighbours(t *testing.T) {
	text := []byte(`{"items":[` + pods(10_000, 100) + `]}`)
	list := new(corev1.PodList)
	if err := k8s.Unmarshal(text, list); err != nil {
		t.Fatal(err)
	}
	var kept []corev1.Pod
	for i := 0; i < len(list.Items); i += 100 {
		kept = append(kept, list.Items[i])
	}
	with := liveBytes()
	runtime.KeepAlive(kept)
	if size := (with - liveBytes()) / 100; size > 12<<10 {
		t.Errorf("one pod keeps %d bytes", size)
	}
	runtime.KeepAlive(text)
}

// A counted is not safe for two goroutines to decode.
type counted int

var decodedSoFar counted

func (c *counted) UnmarshalJSON([]byte) error {
	runtime.Gosched()
	*c = decodedSoFar
	decodedSoFar++
	return nil
}

func TestACallersOwnMethodIsCalledInOrder(t *testing.T) {
	var list listOf[counted]
	decodedSoFar = 0
	if err := k8s.Unmarshal([]byte(`{"items":[`+manyPods+`]}`), &list); err != nil {
		t.Fatal(err)
	}
	if len(list.Items) != 150 || decodedSoFar != 150 || !slices.IsSorted(list.Items) {
		t.Errorf("%d calls gave %v", decodedSoFar, list.Items)
	}
}
