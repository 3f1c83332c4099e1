package kubelith

import (
	"errors"
	"fmt"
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

// Report is a verdict with its warnings.
type Report struct {
	Errors   Findings
	Warnings Findings
}

// Valid says whether the server would accept the input. Warnings do not count.
func (r Report) Valid() bool { return len(r.Errors) == 0 }

// Err gives nil for valid input, and else the errors.
func (r Report) Err() error {
	if r.Valid() {
		return nil
	}
	return r.Errors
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
		return Report{findingsOf(outcome.Errors), findingsOf(outcome.Warnings)}, nil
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
