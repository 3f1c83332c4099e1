// Command schema reads the Go API types of every supported Kubernetes release and writes gen/schema.json.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Newest first: the newest release that has a field decides its type.
var moduleVersions = []string{"v0.38.0", "v0.37.4", "v0.36.8", "v0.35.12", "v0.34.3", "v0.33.13", "v0.32.13"}

// modulesOf gives the API packages of each module of a release, as patterns.
func modulesOf(minor int) map[string]string {
	extensions := "k8s.io/apiextensions-api"
	if minor < 38 {
		extensions = "k8s.io/apiextensions-apiserver"
	}
	return map[string]string{
		"k8s.io/api":             "*/v[0-9]*",
		"k8s.io/apimachinery":    "pkg/apis/meta/v1",
		extensions:               "pkg/apis/apiextensions/v1",
		"k8s.io/kube-aggregator": "pkg/apis/apiregistration/v1",
	}
}

func main() {
	log.SetFlags(0)
	var releases []*release
	for _, version := range moduleVersions {
		r, err := readRelease(version)
		if err != nil {
			log.Fatalf("reading %s: %v", version, err)
		}
		releases = append(releases, r)
	}
	if err := os.WriteFile("gen/schema.json", render(merge(releases)), 0o644); err != nil {
		log.Fatal(err)
	}
}

func readRelease(version string) (*release, error) {
	r := &release{packages: map[string]apiPackage{}, types: map[string]*goType{}, constants: map[string]constant{}}
	if _, err := fmt.Sscanf(version, "v0.%d", &r.minor); err != nil {
		return nil, err
	}
	modules := modulesOf(r.minor)
	for _, module := range sortedKeys(modules) {
		root, err := download(module + "@" + version)
		if err != nil {
			return nil, err
		}
		dirs, err := filepath.Glob(filepath.Join(root, modules[module]))
		if err != nil {
			return nil, err
		}
		for _, dir := range dirs {
			if err := r.readPackage(dir, module+filepath.ToSlash(strings.TrimPrefix(dir, root))); err != nil {
				return nil, err
			}
		}
	}
	r.keepNames()
	return r, nil
}

// download returns the module's folder in the module cache.
func download(module string) (string, error) {
	command := exec.Command("go", "mod", "download", "-json", module)
	command.Dir = os.TempDir() // outside this module, so that no go.sum appears in it
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("go mod download %s: %w\n%s", module, err, output)
	}
	var result struct{ Dir string }
	err = json.Unmarshal(output, &result)
	return result.Dir, err
}

// render writes one line for each package, kind, type, field and constant, so that changes make small diffs.
func render(s *schema) []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "{\"generator\":\"schema/main.go\",\"modules\":%s,\n", compact(moduleVersions))
	fmt.Fprintf(&out, "\"packages\":%s,\n", lines(values(s.packages), "", compact))
	fmt.Fprintf(&out, "\"kinds\":%s,\n", lines(values(s.kinds), "", compact))
	fmt.Fprintf(&out, "\"named\":%s,\n", lines(values(s.named), "", func(n *named) string {
		return withMember(compact(n), "values", lines(n.values, " ", compact))
	}))
	fmt.Fprintf(&out, "\"records\":%s}\n", lines(values(s.records), "", func(r *record) string {
		return withMember(compact(r), "fields", lines(r.fields, " ", compact))
	}))
	return out.Bytes()
}

func withMember(object, key, value string) string {
	return fmt.Sprintf("%s,%q:%s}", strings.TrimSuffix(object, "}"), key, value)
}

func lines[T any](items []T, indent string, format func(T) string) string {
	var parts []string
	for _, item := range items {
		parts = append(parts, "\n"+indent+format(item))
	}
	return "[" + strings.Join(parts, ",") + "]"
}

func compact[T any](value T) string {
	text, err := json.Marshal(value)
	if err != nil {
		log.Fatal(err)
	}
	return string(text)
}

func sortedKeys[T any](m map[string]T) []string {
	var keys []string
	for key := range m {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}

func values[T any](m map[string]T) []T {
	var result []T
	for _, key := range sortedKeys(m) {
		result = append(result, m[key])
	}
	return result
}
