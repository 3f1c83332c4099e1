package kubelith_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"reflect"
	"strings"
	"sync"
	"testing"

	kubelith "github.com/kubelith/kubelith/go"
	"github.com/kubelith/kubelith/go/internal/native"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newCluster(t *testing.T, validator *kubelith.Validator, manifests ...json.RawMessage) *kubelith.Cluster {
	t.Helper()
	cluster := must(validator.NewCluster())
	t.Cleanup(func() { cluster.Close() })
	for _, manifest := range manifests {
		if err := cluster.Add(manifest); err != nil {
			t.Fatal(err)
		}
	}
	return cluster
}

// scenario is what a real control plane decided.
type scenario struct {
	ID          string
	Gates       []string
	Node, Pod   json.RawMessage
	Objects     []json.RawMessage
	Schedulable bool
	Reason      string
	Evict       map[string]string
	Claims      []string
	Outcome     string
}

func eachScenario(t *testing.T, name string, check func(*testing.T, scenario)) {
	for line := range bytes.Lines(must(os.ReadFile("../tests/data/" + name + ".jsonl"))) {
		var s scenario
		var corrections struct{ Corrected json.RawMessage }
		if err := errors.Join(json.Unmarshal(line, &s), json.Unmarshal(line, &corrections)); err != nil {
			t.Fatal(err)
		}
		if corrections.Corrected != nil {
			if err := json.Unmarshal(corrections.Corrected, &s); err != nil {
				t.Fatal(err)
			}
		}
		t.Run(s.ID, func(t *testing.T) { check(t, s) })
	}
}

// wantEveryKey fails if the core's answer has a key that the Go type would drop.
func wantEveryKey[T any](t *testing.T, outcome native.Outcome) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(outcome.JSON))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(new(T)); err != nil {
		t.Errorf("%v in %s", err, outcome.JSON)
	}
}

func TestRecordedPlacements(t *testing.T) {
	validator := newValidator(t, kubelith.Release("1.34"))
	eachScenario(t, "placement", func(t *testing.T, s scenario) {
		cluster := newCluster(t, validator, s.Node, s.Pod)
		if fit := must(cluster.Place()).Fits[0]; fit.Schedulable != s.Schedulable || fit.Reason != s.Reason {
			t.Errorf("got %+v, want %v %s", fit, s.Schedulable, s.Reason)
		}
		wantEveryKey[kubelith.Placement](t, must(cluster.Native().Place()))
	})
}

func TestRecordedEvictions(t *testing.T) {
	validator := newValidator(t, kubelith.Release("1.34"))
	eachScenario(t, "disruption", func(t *testing.T, s scenario) {
		cluster, got := newCluster(t, validator, s.Objects...), map[string]string{}
		for pod, verdict := range must(cluster.Drain("")).Evict {
			_, name, _ := strings.Cut(pod, "/")
			got[name] = verdict
		}
		if !reflect.DeepEqual(got, s.Evict) {
			t.Errorf("got %v, want %v", got, s.Evict)
		}
		wantEveryKey[kubelith.Drain](t, must(cluster.Native().Drain("")))
	})
}

func TestRecordedAllocations(t *testing.T) {
	eachScenario(t, "allocation", func(t *testing.T, s scenario) {
		options := []kubelith.Option{kubelith.Release("1.34")}
		for _, gate := range s.Gates {
			options = append(options, kubelith.FeatureGate(gate, true))
		}
		cluster := newCluster(t, newValidator(t, options...), append(s.Objects, s.Node)...)
		if got := must(cluster.Allocate("node-1", kubelith.AllocateOptions{Claims: s.Claims})); got.Outcome != s.Outcome {
			t.Errorf("got %+v, want %s", got, s.Outcome)
		}
		wantEveryKey[kubelith.Allocation](t, must(cluster.Native().Allocate("node-1", s.Claims, 0)))
	})
}

func TestAllocateOptions(t *testing.T) {
	validator := newValidator(t, kubelith.FeatureGate("DRACELDeviceConstraint", true))
	example := must(os.ReadFile("../examples/devices/consecutive.yaml"))
	cluster := newCluster(t, validator, example)
	named := kubelith.AllocateOptions{Claims: []string{"four-in-a-row"}}
	results := must(cluster.Allocate("node-1", named)).Claims["default/four-in-a-row"].Devices.Results
	printsAs(t, "4 gpu-3 gpu-6")(len(results), results[0].Device, results[3].Device)
	printsAs(t, "error")(must(cluster.Allocate("node-1", kubelith.AllocateOptions{MaxSteps: 2})).Outcome)

	for cause, claims := range map[string][]string{"other": {"four-in-a-row", "other"}, "NUL": {"four-in-a-row\x00"}} {
		_, err := cluster.Allocate("node-1", kubelith.AllocateOptions{Claims: claims})
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error that names %s", err, cause)
		}
	}

	tooMany := newCluster(t, validator, bytes.Replace(example, []byte("count: 4"), []byte("count: 8"), 1))
	unmet := must(tooMany.Allocate("node-1", named)).Unmet.Alternatives[0]
	printsAs(t, "8 7 in_use 1")(unmet.Wanted, unmet.Found, unmet.RuledOut[0].Reason, unmet.RuledOut[0].Devices)
}

func TestAddReportsWhatItLeavesOut(t *testing.T) {
	validator := newValidator(t)
	cluster := newCluster(t, validator, nodes)
	validator.Close()
	wantFindings(t, cluster.Add(pod("dnsPolicy: x")), "6 spec.dnsPolicy FieldValueNotSupported")
	wantFindings(t, cluster.Add([]byte("a: \xff")), "1  Unreadable")
	if _, err := cluster.Place(); err == nil {
		t.Error("the invalid pod was placed")
	}
	wantFindings(t, cluster.Add(pod("tolerations: [{key: gpu, operator: Exists, effect: NoExecute, tolerationSeconds: 30}]")))
	fit := must(cluster.Place()).Fits[0]
	printsAs(t, "true 30")(fit.Schedulable, fit.Eviction.AfterSeconds)
	cluster.Close()
	if _, err := cluster.Drain(""); !errors.Is(err, kubelith.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestGoroutinesShareACluster(t *testing.T) {
	cluster := newCluster(t, newValidator(t), nodes)
	var finished sync.WaitGroup
	for _, name := range "abcdefgh" {
		finished.Add(1)
		go func() {
			defer finished.Done()
			wantFindings(t, cluster.Add(bytes.Replace(pod(""), []byte("web"), []byte{byte(name)}, 1)))
			must(cluster.Place())
		}()
	}
	finished.Wait()
	printsAs(t, "8")(len(must(cluster.Place()).Fits))
}
