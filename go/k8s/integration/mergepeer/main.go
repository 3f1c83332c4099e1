// Command mergepeer patches and applies with Kubernetes' own packages, for tests/test_merge_peers.py and the benchmark.
//
// It reads one request a line and writes one answer a line.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"syscall"
	"time"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/managedfields"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"k8s.io/client-go/applyconfigurations"
	"k8s.io/client-go/kubernetes/scheme"
)

type request struct {
	Op      string
	Object  json.RawMessage
	Other   json.RawMessage // a patch, the object to make one for, or a manifest to apply
	Manager string
	Force   bool
	Repeats int // of a server-side apply, to time it
}

type answer struct {
	Result    json.RawMessage `json:"result,omitempty"`
	Error     string          `json:"error,omitempty"`
	Conflicts []string        `json:"conflicts,omitempty"`
	Seconds   float64         `json:"seconds,omitempty"` // of CPU, for one apply
}

var types = applyconfigurations.NewTypeConverter(scheme.Scheme)

func typed(text []byte) (runtime.Object, error) {
	object, _, err := scheme.Codecs.UniversalDeserializer().Decode(text, nil, nil)
	return object, err
}

func patch(r request) ([]byte, error) {
	switch r.Op {
	case "json":
		operations, err := jsonpatch.DecodePatch(r.Other)
		if err != nil {
			return nil, err
		}
		return operations.Apply(r.Object)
	case "merge":
		return jsonpatch.MergePatch(r.Object, r.Other)
	case "make-merge":
		return jsonpatch.CreateMergePatch(r.Object, r.Other)
	}
	sample, err := typed(r.Object)
	if err != nil {
		return nil, err
	}
	if r.Op == "make-strategic" {
		return strategicpatch.CreateTwoWayMergePatch(r.Object, r.Other, sample)
	}
	return strategicpatch.StrategicMergePatch(r.Object, r.Other, sample)
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// apply is what the server does around structured-merge-diff, less its defaults and validation.
func apply(r request, out *answer) ([]byte, error) {
	live, err := typed(r.Object)
	if err != nil {
		return nil, err
	}
	manifest := &unstructured.Unstructured{}
	if err := manifest.UnmarshalJSON(r.Other); err != nil {
		return nil, err
	}
	kind := live.GetObjectKind().GroupVersionKind()
	manager, err := managedfields.NewDefaultFieldManager(
		types, runtime.UnsafeObjectConvertor(scheme.Scheme), scheme.Scheme, scheme.Scheme, kind, kind.GroupVersion(), "", nil)
	if err != nil {
		return nil, err
	}
	merged, err := manager.Apply(live, manifest, r.Manager, r.Force)
	if status, ok := err.(apierrors.APIStatus); ok && apierrors.IsConflict(err) {
		for _, cause := range status.Status().Details.Causes {
			out.Conflicts = append(out.Conflicts, cause.Field)
		}
	}
	if err != nil {
		return nil, err
	}
	start := cpuTime()
	for range r.Repeats {
		if _, err := manager.Apply(live, manifest, r.Manager, r.Force); err != nil {
			return nil, err
		}
	}
	out.Seconds = (cpuTime() - start).Seconds() / float64(max(r.Repeats, 1))
	return json.Marshal(merged)
}

func respond(r request) (out answer) {
	defer func() {
		if cause := recover(); cause != nil {
			out = answer{Error: fmt.Sprint("panic: ", cause)}
		}
	}()
	var err error
	if r.Op == "server-side" {
		out.Result, err = apply(r, &out)
	} else {
		out.Result, err = patch(r)
	}
	if err != nil {
		out.Error = err.Error()
	}
	return out
}

func main() {
	requests, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for requests.More() {
		var r request
		if err := requests.Decode(&r); err != nil {
			log.Fatal(err)
		}
		if err := answers.Encode(respond(r)); err != nil {
			log.Fatal(err)
		}
	}
}
