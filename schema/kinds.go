// Which types are kinds, and what their markers say of them.

package main

import (
	"fmt"
	"slices"
	"strings"
)

type kind struct {
	Type       string `json:"type"`
	APIVersion string `json:"apiVersion"`
	span
	Namespaced  bool   `json:"namespaced,omitempty"`
	Plural      string `json:"plural,omitempty"`    // of its collection, if it has one
	Creatable   bool   `json:"creatable,omitempty"` // in that collection
	Stored      bool   `json:"stored,omitempty"`    // and kept there, as a review is not
	ListOf      string `json:"listOf,omitempty"`
	Introduced  int    `json:"introduced,omitempty"`
	Deprecated  int    `json:"deprecated,omitempty"`
	Removed     int    `json:"removed,omitempty"`
	Replacement string `json:"replacement,omitempty"`
}

// Kinds whose client markers are missing or do not describe the server.
var specialKinds = map[string]kind{
	"authentication/v1.TokenRequest": {Namespaced: true},
	"autoscaling/v1.Scale":           {Namespaced: true},
	"core/v1.Binding":                {Namespaced: true, Plural: "bindings", Creatable: true},
	"core/v1.ComponentStatus":        {Plural: "componentstatuses"},
	"core/v1.Endpoints":              {Namespaced: true, Plural: "endpoints", Creatable: true, Stored: true},
	"core/v1.List":                   {},
	"meta/v1.APIGroup":               {},
	"meta/v1.APIGroupList":           {},
	"meta/v1.APIResourceList":        {},
	"meta/v1.APIVersions":            {},
	"meta/v1.DeleteOptions":          {},
	"meta/v1.Status":                 {},
}

// Records that the server sends with no apiVersion or kind.
var extraRecords = []string{"meta/v1.WatchEvent"}

// Prefixes of the kinds that no supported release serves, though no lifecycle marker says so.
var neverServed = []string{"imagepolicy/", "node/v1alpha1.", "rbac/v1alpha1.", "scheduling/v1alpha1.PriorityClass"}

func (r *release) kind(name string) (kind, bool) {
	t := r.types[name]
	if t == nil || slices.ContainsFunc(neverServed, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
		return kind{}, false
	}
	packageName, short, _ := strings.Cut(name, ".")
	k, ok := specialKinds[name]
	if item, isList := strings.CutSuffix(name, "List"); isList && !ok {
		k, ok = r.kind(item)
		k.Type, k.ListOf, k.Plural, k.Creatable, k.Stored = name, item, "", false, false
		return k, ok
	}
	if !ok {
		if !t.markers.has("genclient") {
			return kind{}, false
		}
		k.Namespaced = !t.markers.has("genclient:nonNamespaced")
		if !t.markers.has("genclient:noVerbs") {
			k.Plural, k.Creatable = plural(strings.ToLower(short)), true
			k.Stored = t.markers.get("genclient:onlyVerbs") != "create"
		}
	}
	p := r.packages[packageName]
	k.Type, k.APIVersion = name, p.Version
	if p.Group != "" && packageName != "meta/v1" {
		k.APIVersion = p.Group + "/" + p.Version
	}
	k.readLifecycle(t.markers, strings.Contains(p.Version, "alpha") || strings.Contains(p.Version, "beta"))
	return k, true
}

// Unless marked otherwise, a prerelease kind is deprecated after this many releases, and removed after as many more.
const prereleaseStage = 3

func (k *kind) readLifecycle(m markers, prerelease bool) {
	const prefix = "k8s:prerelease-lifecycle-gen:"
	minor := func(event string, previous int) (number int) {
		if _, err := fmt.Sscanf(m.get(prefix+event), "1.%d", &number); err != nil && prerelease && previous != 0 {
			return previous + prereleaseStage
		}
		return number
	}
	k.Introduced = minor("introduced", 0)
	k.Deprecated = minor("deprecated", k.Introduced)
	k.Removed = minor("removed", k.Deprecated)
	if parts := strings.Split(m.get(prefix+"replacement"), ","); len(parts) == 3 {
		k.Replacement = strings.TrimPrefix(parts[0]+"/"+parts[1], "/")
	}
}

func plural(name string) string {
	if strings.HasSuffix(name, "s") {
		return name + "es"
	}
	if stem, ok := strings.CutSuffix(name, "y"); ok {
		return stem + "ies"
	}
	return name + "s"
}
