package kubelith

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubelith/kubelith/go/internal/native"
)

// Finding is one thing wrong with an object. As JSON, it is what the kubelith command prints.
type Finding struct {
	// Field is the API server's path, such as "spec.replicas". It is empty for text that cannot be read.
	Field string `json:"field"`
	// Reason is the API server's, such as "FieldValueInvalid".
	Reason string `json:"reason"`
	// Rule is a stable id.
	Rule string `json:"rule"`
	// Message says what is wrong and how to mend it. Its wording may change between versions.
	Message string `json:"message"`
	// Line and Column count from 1, and columns count characters.
	Line   int `json:"line"`
	Column int `json:"column"`
	// Stage is where the request was: "reading", "kubectl", "authorization", "merge", "conflict", "decoding",
	// "validation", "allocation", or the name of an admission plugin, such as "PodSecurity".
	Stage string `json:"stage"`
	// Object is what it is about.
	Object ObjectName `json:"-"`
	// Path leads to the value, or to the nearest one that would hold it. Field is not always a path in the object.
	Path Path `json:"-"`
	// Releases, in a run over several, are those in which it holds, with commas between them.
	Releases string `json:"-"`
}

type (
	// ObjectName has an object's APIVersion, Kind, Namespace and Name, as they were written.
	ObjectName = native.ObjectName
	// Path leads from an object's root to a value. Its method Steps gives a slice of [Step].
	Path = native.Path
	// Step leads into an object by its Key, and then its Index is -1, or into a list by its Index.
	Step = native.Step
)

// RuleInfo says what the rule with an id checks, and how to fix what it finds.
type RuleInfo struct {
	ID, Description, Fix string
	// Local is set if the rule looks at one value alone, so that no other part of the object could mend what it finds.
	Local bool
}

// Rules lists every rule, sorted by id.
func Rules() (rules []RuleInfo) {
	for _, rule := range native.Rules() {
		rules = append(rules, RuleInfo(rule))
	}
	return rules
}

// Error gives the line, field and message.
func (f Finding) Error() string {
	text := f.Message
	if f.Field != "" {
		text = f.Field + ": " + text
	}
	if f.Line != 0 {
		text = fmt.Sprintf("line %d: %s", f.Line, text)
	}
	return text
}

// As is [Findings.As] for one finding.
func (f Finding) As(target any) bool { return Findings{f}.As(target) }

// Findings is the error for an object that is invalid or cannot be read.
// With [errors.As], a Findings gets all of them and a [Finding] gets the first.
type Findings []Finding

// Error gives a line for each finding.
func (fs Findings) Error() string {
	lines := make([]string, len(fs))
	for i, finding := range fs {
		lines[i] = finding.Error()
	}
	return strings.Join(lines, "\n")
}

// Unwrap gives each finding.
func (fs Findings) Unwrap() []error {
	errs := make([]error, len(fs))
	for i, finding := range fs {
		errs[i] = finding
	}
	return errs
}

// As lets errors.As find a status of Kubernetes, in a program that imports the k8s package.
func (fs Findings) As(target any) bool {
	return len(fs) != 0 && native.ConvertFindings != nil && native.ConvertFindings(fs, target)
}

// Report is a verdict with its warnings.
type Report struct {
	Errors   Findings
	Warnings Findings
	// Pods, with admission on, has what would keep a workload from getting its pods.
	Pods Findings
}

// Valid says whether the server would accept the input. Warnings and Pods do not count.
func (r Report) Valid() bool { return len(r.Errors) == 0 }

// Err gives the Errors and then the Pods, or nil if there are none.
func (r Report) Err() error {
	if r.Valid() && len(r.Pods) == 0 {
		return nil
	}
	return slices.Concat(r.Errors, r.Pods)
}

func findingsOf(found []native.Finding) (findings Findings) {
	for _, finding := range found {
		findings = append(findings, Finding(finding))
	}
	return findings
}

// reportOf counts text that cannot be read as a finding.
func reportOf(outcome native.Outcome, err error) (Report, error) {
	if err == nil {
		return Report{findingsOf(outcome.Errors), findingsOf(outcome.Warnings), findingsOf(outcome.Pods)}, nil
	}
	if unreadable := (*native.ReadError)(nil); errors.As(err, &unreadable) {
		return Report{Errors: Findings{Finding(*unreadable)}}, nil
	}
	return Report{}, err
}

func verdictOf(outcome native.Outcome, err error) error {
	report, err := reportOf(outcome, err)
	if err != nil {
		return err
	}
	return report.Err()
}
