package kubelith_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	kubelith "github.com/kubelith/kubelith/go"
	corev1 "github.com/kubelith/kubelith/go/api/core/v1"
)

func firstRule(err error) string {
	var finding kubelith.Finding
	if err != nil && !errors.As(err, &finding) {
		return err.Error()
	}
	return finding.Rule
}

// wantRule holds a pod to the same limit as text, as a dry run and as a view.
func wantRule(t *testing.T, validator *kubelith.Validator, text []byte, want string) {
	t.Helper()
	_, dryRun := validator.DryRun(text, nil)
	view, asView := corev1.ParsePod(text)
	if asView == nil {
		asView = validator.Validate(view)
	}
	for way, err := range map[string]error{"text": validator.ValidateBytes(text), "a dry run": dryRun, "a view": asView} {
		if got := firstRule(err); got != want {
			t.Errorf("%d bytes as %s: got %q, want %q", len(text), way, got, want)
		}
	}
}

func podWith(metadata, container string) []byte {
	return fmt.Appendf(nil, `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a"%s},`+
		`"spec":{"containers":[{"name":"a","image":"a"%s}]}}`, metadata, container)
}

func TestTheSizeOfAnObject(t *testing.T) {
	validator := newValidator(t, kubelith.ServerMode())
	ofSize := func(size int) []byte {
		return podWith("", `,"args":["`+strings.Repeat("a", size-len(podWith("", `,"args":[""]`)))+`"]`)
	}
	wantRule(t, validator, ofSize(3<<20), "")
	wantRule(t, validator, ofSize(3<<20+1), "object-too-large")
	wantRule(t, validator, ofSize(33<<20), "object-too-large")
}

func TestNesting(t *testing.T) {
	validator := newValidator(t)
	for depth, want := range map[int]string{1000: "", 1001: "too-deep", 1_000_000: "too-deep"} {
		inside := depth - 4
		fields := strings.Repeat(`{"f:a":`, inside-1) + "{}" + strings.Repeat("}", inside-1)
		text := podWith(`,"managedFields":[{"operation":"Update","fieldsType":"FieldsV1","fieldsV1":`+fields+`}]`, "")
		wantRule(t, validator, text, want)
		wantRule(t, validator, append([]byte("# as YAML\n"), text...), want)
	}
}

func TestAliases(t *testing.T) {
	validator := newValidator(t)
	repeated := func(times int) []byte {
		return pod("initContainers: [{name: b, image: b, args: [&a " + strings.Repeat("a", 1<<20) + strings.Repeat(", *a", times) + "]}]")
	}
	if view, err := corev1.ParsePod(repeated(62)); err != nil || view.Spec().InitContainers().At(0).Args().Len() != 63 {
		t.Errorf("under 64 MiB: %v", err)
	}
	wantRule(t, validator, repeated(65), "yaml-alias")
}

func TestTheSizeOfADocument(t *testing.T) {
	if os.Getenv("KUBELITH_HUGE") == "" {
		t.Skip("this takes 5 GiB of memory; set KUBELITH_HUGE=1")
	}
	validator := newValidator(t)
	text := bytes.Repeat([]byte("       \n"), 1<<28+1)
	copy(text, `{"apiVersion":"v1","kind":"PodList","items":[`)
	for size, want := range map[int]string{1 << 31: "", 1<<31 + 1: "too-large"} {
		copy(text[size-2:], "]}")
		_, err := corev1.ParsePodList(text[:size])
		printsAs(t, want+" "+want)(firstRule(err), firstRule(validator.ValidateBytes(text[:size])))
		copy(text[size-2:], "  ")
	}
}
