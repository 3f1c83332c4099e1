package kubelith_test

import (
	"bytes"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	kubelith "github.com/kubelith/kubelith/go"
	corev1 "github.com/kubelith/kubelith/go/api/core/v1"
)

func newValidator(t *testing.T, options ...kubelith.Option) *kubelith.Validator {
	t.Helper()
	validator, err := kubelith.NewValidator(options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { validator.Close() })
	return validator
}

func pod(spec string) []byte {
	return []byte("apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers: [{name: app, image: app}]\n  " + spec + "\n")
}

// wantFindings takes each as "line field reason".
func wantFindings(t *testing.T, err error, want ...string) {
	t.Helper()
	var findings kubelith.Findings
	if err != nil && !errors.As(err, &findings) {
		t.Errorf("%v is not Findings", err)
	}
	var got []string
	for _, finding := range findings {
		got = append(got, fmt.Sprint(finding.Line, " ", finding.Field, " ", finding.Reason))
	}
	if !slices.Equal(got, want) || (err == nil) != (len(want) == 0) {
		t.Errorf("got %q (%v), want %q", got, err, want)
	}
}

func TestValidateBytes(t *testing.T) {
	validator := newValidator(t)
	wantFindings(t, validator.ValidateBytes(pod("")))
	wantFindings(t, validator.ValidateBytes(nil), "1  Unreadable")
	wantFindings(t, validator.ValidateBytes([]byte("a: \xff")), "1  Unreadable")
	stream := slices.Concat(pod("dnsPolicy: x"), []byte("---\n"), pod("hostname: X"))
	err := validator.ValidateBytes(stream)
	wantFindings(t, err, "6 spec.dnsPolicy FieldValueNotSupported", "13 spec.hostname FieldValueInvalid")

	var first kubelith.Finding
	if !errors.As(fmt.Errorf("wrapped: %w", err), &first) || !strings.HasPrefix(first.Error(), "line 6: spec.dnsPolicy: ") {
		t.Errorf("the first finding is %v", first)
	}
}

func TestUpdatesAndDryRuns(t *testing.T) {
	validator := newValidator(t)
	wantFindings(t, validator.ValidateUpdateBytes(pod("activeDeadlineSeconds: 5"), pod("")))
	wantFindings(t, validator.ValidateUpdateBytes(pod("hostname: a"), pod("")), "6 spec FieldValueForbidden")

	stored, err := validator.DryRun(pod(""), nil)
	if err != nil || !bytes.Contains(stored, []byte(`"dnsPolicy":"ClusterFirst"`)) {
		t.Errorf("got %s, %v", stored, err)
	}
	_, err = validator.DryRun(pod("hostname: a"), pod(""))
	wantFindings(t, err, "6 spec FieldValueForbidden")
	_, err = validator.DryRun(nil, nil)
	wantFindings(t, err, "1  Unreadable")
}

const widgets = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer, maximum: 3}}}}}
`

func TestOptions(t *testing.T) {
	widget := []byte("{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, size: 4}")
	wantFindings(t, newValidator(t, kubelith.Schemas("widgets", []byte(widgets))).ValidateBytes(widget), "1 size FieldValueInvalid")

	comparing := pod("tolerations: [{key: a, operator: Gt, value: '1'}]")
	for _, on := range []bool{false, true} {
		gate := kubelith.FeatureGate("TaintTolerationComparisonOperators", on)
		if err := newValidator(t, gate, kubelith.Release("1.35")).ValidateBytes(comparing); (err == nil) != on {
			t.Errorf("with the gate %v: %v", on, err)
		}
	}

	repeated := pod("hostname: a\n  hostname: b")
	if report, err := newValidator(t).Check(repeated, nil); err != nil || !report.Valid() || len(report.Warnings) != 1 {
		t.Errorf("as kubectl: %v, %v", report, err)
	}
	if newValidator(t, kubelith.ServerMode()).ValidateBytes(repeated) == nil {
		t.Error("the server refuses a repeated key")
	}

	for cause, option := range map[string]kubelith.Option{
		"1.2":     kubelith.Release("1.2"),
		"NUL":     kubelith.Release("1.34\x00"),
		"NoSuch":  kubelith.FeatureGate("NoSuch", true),
		"missing": kubelith.SchemaPath("missing"),
		"broken":  kubelith.Schemas("broken", []byte("{")),
	} {
		if _, err := kubelith.NewValidator(option); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want an error that names %s", err, cause)
		}
	}
	if !slices.Contains(kubelith.Releases(), "1.34") || kubelith.Version() == "" {
		t.Errorf("got %v, %q", kubelith.Releases(), kubelith.Version())
	}
}

func TestGoroutinesShareAValidatorAndAViewUntilClose(t *testing.T) {
	validator, invalid := newValidator(t), pod("dnsPolicy: x")
	view, err := corev1.ParsePod(invalid)
	if err != nil {
		t.Fatal(err)
	}
	var started, finished sync.WaitGroup
	for range 8 {
		started.Add(1)
		finished.Add(1)
		go func() {
			defer finished.Done()
			wantFindings(t, validator.Validate(view), "6 spec.dnsPolicy FieldValueNotSupported")
			runtime.GC()
			started.Done()
			for err := validator.ValidateBytes(invalid); !errors.Is(err, kubelith.ErrClosed); err = validator.Validate(view) {
				wantFindings(t, err, "6 spec.dnsPolicy FieldValueNotSupported")
			}
		}()
	}
	started.Wait()
	validator.Close()
	finished.Wait()
}

func TestAnUnreadablePreviousObjectIsNotAFinding(t *testing.T) {
	validator, broken := newValidator(t), []byte("a: 1\nb: \xff")
	_, dryRun := validator.DryRun(pod(""), broken)
	for _, err := range []error{validator.ValidateUpdateBytes(pod(""), broken), dryRun} {
		if errors.As(err, new(kubelith.Findings)) || !strings.Contains(fmt.Sprint(err), "previous object cannot be read: line 2") {
			t.Errorf("got %v", err)
		}
	}
}
