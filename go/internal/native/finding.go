package native

// #include "calls.h"
import "C"

import (
	"encoding/binary"
	"strings"
)

// Finding has the fields of kubelith.Finding.
type Finding struct {
	Field, Reason, Rule, Message string
	Line, Column                 int
	Stage                        string
	Object                       ObjectName
	Path                         Path
	Releases                     string
}

// ObjectName says which object something is about, as that was written.
type ObjectName struct {
	APIVersion, Kind, Namespace, Name string
}

// Step leads into an object by a Key, and then Index is -1, or into a list by an Index.
type Step struct {
	Key   string
	Index int
}

// Path leads from an object's root to a value. It is no slice, so that findings can be compared with ==.
type Path struct {
	packed string // for each step its index, the length of its key, and its key
}

// Steps gives a new slice, which is empty for the root.
func (p Path) Steps() (steps []Step) {
	for rest := []byte(p.packed); len(rest) != 0; {
		index, indexSize := binary.Varint(rest)
		length, lengthSize := binary.Uvarint(rest[indexSize:])
		rest = rest[indexSize+lengthSize:]
		steps = append(steps, Step{string(rest[:length]), int(index)})
		rest = rest[length:]
	}
	return steps
}

// ConvertFindings is set by the k8s package, so that errors.As finds a status of Kubernetes in kubelith.Findings.
var ConvertFindings func(findings error, target any) bool

func copyName(name C.object_name) ObjectName {
	return ObjectName{copied(name.api_version), copied(name.kind), copied(name.space), copied(name.name)}
}

func copyFinding(f C.finding) Finding {
	var packed []byte
	for i := range f.step_count {
		step := C.step_of(f.handle, i)
		packed = binary.AppendVarint(packed, int64(step.index))
		packed = append(binary.AppendUvarint(packed, uint64(step.key.size)), borrowed(step.key)...)
	}
	var releases []string
	for release := f.first_release; release.size != 0; release = C.kl_finding_release_at(f.handle, C.size_t(len(releases))) {
		releases = append(releases, copied(release))
	}
	return Finding{
		Field: copied(f.field), Reason: copied(f.reason), Rule: copied(f.rule), Message: copied(f.message),
		Line: int(f.line), Column: int(f.column), Stage: copied(f.stage), Object: copyName(f.object),
		Path: Path{string(packed)}, Releases: strings.Join(releases, ","),
	}
}

func copyFindings(findings []C.finding) (copies []Finding) {
	for _, finding := range findings {
		copies = append(copies, copyFinding(finding))
	}
	return copies
}

// Rule has the fields of kubelith.RuleInfo.
type Rule struct {
	ID, Description, Fix string
	Local                bool
}

// Rules lists every rule, sorted by id.
func Rules() (rules []Rule) {
	for id := C.kl_rule_at(0); id != nil; id = C.kl_rule_at(C.size_t(len(rules))) {
		description, fix := C.GoString(C.kl_rule_description(id)), C.GoString(C.kl_rule_fix(id))
		rules = append(rules, Rule{C.GoString(id), description, fix, C.kl_rule_is_local(id) != 0})
	}
	return rules
}
