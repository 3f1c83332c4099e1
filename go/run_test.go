package kubelith_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	kubelith "github.com/kubelith/kubelith/go"
	corev1 "github.com/kubelith/kubelith/go/api/core/v1"
)

const settingsMap = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n"

func with(t *testing.T, base *kubelith.Validator, options ...kubelith.Option) *kubelith.Validator {
	t.Helper()
	validator, err := base.With(options...)
	if err != nil {
		t.Fatal(err)
	}
	return validator
}

func TestARunGivesAResultForEachObject(t *testing.T) {
	folder := t.TempDir()
	for name, text := range map[string]string{"a.yaml": settingsMap + "data: {a: b}\n", "b.yaml": "values: 1\n"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	validator := newValidator(t, kubelith.KeepStored(), kubelith.Previous(kubelith.Bytes("old", []byte(settingsMap))))
	results, err := validator.Run(kubelith.File(folder), kubelith.Bytes("pod", pod("restartPolicy: Maybe")))
	if err != nil || len(results) != 3 {
		t.Fatal(results, err)
	}
	if got := results[0]; got.Operation != "update" || got.Object.Name != "settings" ||
		!strings.Contains(string(got.Stored), `"namespace":"default"`) {
		t.Errorf("the ConfigMap gave %+v", got)
	}
	if got := results[1]; got.Type != kubelith.SkippedFile || filepath.Base(got.File) != "b.yaml" || got.Note == "" {
		t.Errorf("the values gave %+v", got)
	}
	if got := results[2]; got.Valid() || got.File != "pod" || got.Operation != "create" || got.Stored != nil {
		t.Errorf("the pod gave %+v", got)
	}
	wantFindings(t, results.Err(), "6 spec.restartPolicy FieldValueNotSupported")

	results, err = validator.Run(kubelith.File(filepath.Join(folder, "missing")))
	if err != nil || results.Err() == nil || !strings.Contains(results.Err().Error(), "missing") {
		t.Errorf("a missing file gave %v and %v", results.Err(), err)
	}
}

func TestAFindingHasItsStageObjectAndPath(t *testing.T) {
	manifest := pod(`initContainers: [{name: a, image: a, resources: {limits: {"a.b/c[0]": x}}}]`)
	var first, again kubelith.Finding
	errors.As(newValidator(t).ValidateBytes(manifest), &first)
	errors.As(newValidator(t).ValidateBytes(manifest), &again)
	want := []kubelith.Step{
		{Key: "spec", Index: -1}, {Key: "initContainers", Index: -1}, {Index: 0},
		{Key: "resources", Index: -1}, {Key: "limits", Index: -1}, {Key: "a.b/c[0]", Index: -1},
	}
	name := kubelith.ObjectName{APIVersion: "v1", Kind: "Pod", Name: "web"}
	if first.Stage != "decoding" || first.Object != name || !slices.Equal(first.Path.Steps(), want) || first != again {
		t.Errorf("got %#v", first)
	}
}

func TestEveryCallHeedsTheOptionsOfARun(t *testing.T) {
	base := newValidator(t)
	status := with(t, base, kubelith.Subresource("status"))
	before, after := pod(""), append(pod(""), "status: {podIPs: [{ip: nowhere}]}\n"...)
	wantFindings(t, base.ValidateUpdateBytes(after, before))
	view, _ := corev1.ParsePod(after)
	viewBefore, _ := corev1.ParsePod(before)
	_, dryRun := status.DryRun(after, before)
	for _, err := range []error{status.ValidateUpdateBytes(after, before), status.ValidateUpdate(view, viewBefore), dryRun} {
		var finding kubelith.Finding
		if !errors.As(err, &finding) || finding.Line != 7 || !strings.HasPrefix(finding.Field, "status.podIPs[0]") {
			t.Errorf("got %v", err)
		}
	}
	stored, err := with(t, base, kubelith.Namespace("shop"), kubelith.Method(kubelith.Apply)).DryRun(before, nil)
	if err != nil || !strings.Contains(string(stored), `"namespace":"shop"`) || !strings.Contains(string(stored), "last-applied") {
		t.Errorf("got %s and %v", stored, err)
	}
}

func TestAdmissionJudgesThePodsOfAWorkload(t *testing.T) {
	namespace := "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: baseline}}}"
	job := []byte(`{apiVersion: batch/v1, kind: Job, metadata: {name: a}, spec: {template: {spec: {
  hostPID: true, restartPolicy: Never, containers: [{name: a, image: a}]}}}}`)
	base := newValidator(t, kubelith.ClusterState(kubelith.Bytes("cluster", []byte(namespace))))
	wantFindings(t, base.ValidateBytes(job))
	shop := with(t, base, kubelith.Namespace("shop"))
	var group sync.WaitGroup
	for range 4 {
		group.Add(1)
		go func() {
			defer group.Done()
			report, err := shop.Check(job, nil)
			if err != nil || !report.Valid() || len(report.Pods) != 1 || report.Pods[0].Stage != "PodSecurity" || report.Err() == nil {
				t.Errorf("got %+v and %v", report, err)
			}
		}()
	}
	group.Wait()
}

func TestWhatARunCannotUseIsNoFinding(t *testing.T) {
	base := newValidator(t)
	for _, option := range []kubelith.Option{
		kubelith.Setting("methd", "apply"), kubelith.Method("put"), kubelith.Release("1.34"), kubelith.ServerMode(),
		kubelith.ClusterState(kubelith.Bytes("cluster", []byte("a: ["))), kubelith.Namespace("a\x00"),
	} {
		if _, err := base.With(option); err == nil || errors.As(err, new(kubelith.Findings)) {
			t.Errorf("got %v", err)
		}
	}
	derived := with(t, base, kubelith.Admission())
	if _, err := derived.DryRun([]byte(settingsMap+"---\n"+string(pod(""))), nil); err == nil {
		t.Error("a dry run took two objects")
	}
	with(t, base).Close()
	wantFindings(t, derived.ValidateBytes(pod("")))
	base.Close()
	if err := derived.ValidateBytes(pod("")); !errors.Is(err, kubelith.ErrClosed) {
		t.Errorf("got %v", err)
	}
}

func TestPatches(t *testing.T) {
	from, to := pod(""), pod("initContainers: [{name: first, image: a}]")
	want, _ := kubelith.ToJSON(to)
	for _, sort := range []kubelith.PatchType{kubelith.JSONPatch, kubelith.MergePatch, kubelith.StrategicMergePatch} {
		patch, err := kubelith.MakePatch(from, to, sort)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := kubelith.ApplyPatch(from, sort, patch); err != nil || string(got) != string(want) {
			t.Errorf("the %s %s gave %s and %v", sort, patch, got, err)
		}
	}
	merged, _ := kubelith.ApplyPatch(from, kubelith.StrategicMergePatch, []byte("spec: {containers: [{name: app, tty: true}]}"))
	if !strings.Contains(string(merged), `"image":"app","tty":true`) {
		t.Errorf("got %s", merged)
	}
	var finding kubelith.Finding
	_, err := kubelith.ApplyPatch(from, kubelith.JSONPatch, []byte(`[{op: test, path: /kind, value: Job}]`))
	if !errors.As(err, &finding) || finding.Rule != "patch-test-failed" {
		t.Errorf("got %v", err)
	}
	if _, err := kubelith.ApplyPatch(from, "application/apply-patch+yaml", from); err == nil {
		t.Error("an apply passed for a patch")
	}
}

func TestRulesExplainThemselves(t *testing.T) {
	rules := kubelith.Rules()
	index := slices.IndexFunc(rules, func(rule kubelith.RuleInfo) bool { return rule.ID == "unknown-field" })
	if index < 0 || rules[index].Description == "" || rules[index].Fix == "" || !rules[index].Local {
		t.Errorf("unknown-field is at %d of %d rules", index, len(rules))
	}
}

func TestPlacingPodByPodOnAKnownCluster(t *testing.T) {
	node := "{apiVersion: v1, kind: Node, metadata: {name: small, uid: a}, status: {allocatable: {cpu: 1}}}"
	cluster, err := newValidator(t, kubelith.ClusterState(kubelith.Bytes("nodes", []byte(node)))).NewCluster()
	if err != nil {
		t.Fatal(err)
	}
	var got []error
	for _, err := range cluster.PlaceEach(false) {
		got = append(got, err)
	}
	if len(got) != 1 || got[0] == nil {
		t.Errorf("a cluster with no pod gave %v", got)
	}
	wantFindings(t, cluster.Add(pod("initContainers: [{name: a, image: a, resources: {requests: {cpu: 2}}}]")))
	var pods []kubelith.PodPlacement
	for pod, err := range cluster.PlaceEach(true) {
		if pods = append(pods, pod); err != nil {
			t.Fatal(err)
		}
	}
	if len(pods) != 1 || pods[0].Fitting != 0 || pods[0].Causes[0].Subject != "cpu" || pods[0].Fits[0].Reason != "resources" {
		t.Errorf("got %+v", pods)
	}
}
