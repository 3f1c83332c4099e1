package main

import (
	"fmt"
	"slices"
	"strings"

	kubelith "github.com/kubelith/kubelith/go"
)

// problem is a finding, at the attribute that it is about.
type problem struct {
	at      *place
	message string
}

func (p problem) String() string {
	if p.at.parent == nil {
		return p.message
	}
	return fmt.Sprintf("%s: %s", p.at.path(), p.message)
}

// isLocal is true of the rules that look at one value alone. Any other may be failing only for want of a value that is
// not known yet: a mount names a volume, and a CEL rule reads what it likes.
var isLocal = func() map[string]bool {
	local := map[string]bool{}
	for _, rule := range kubelith.Rules() {
		local[rule.ID] = rule.Local
	}
	return local
}()

// judge gives what the server would refuse and warn of. While values are unknown, it gives only the errors that none of
// them could mend.
func (d *draft) judge(validator *kubelith.Validator) (errors, warnings []problem, err error) {
	if len(d.problems) != 0 {
		return d.problems, nil, nil
	}
	report, err := validator.Check(d.json, nil)
	if err != nil {
		return nil, nil, err
	}
	if len(d.unknown) != 0 {
		return d.locateAll(d.certain(report.Errors)), nil, nil
	}
	return d.locateAll(slices.Concat(report.Errors, report.Pods)), d.locateAll(report.Warnings), nil
}

// errorsAnywhere gives the errors that no choice of release or feature gates would avoid.
func (d *draft) errorsAnywhere(validators *validators) (common []problem, err error) {
	isFirst := true
	for _, gates := range []map[string]bool{nil, {"AllAlpha": true, "AllBeta": true}} {
		for _, chosen := range d.kind.servedBy {
			chosen.gates = gates
			validator, err := validators.get(chosen)
			if err != nil {
				return nil, err
			}
			errors, _, err := d.judge(validator)
			if err != nil {
				return nil, err
			}
			if isFirst {
				common, isFirst = errors, false
			} else {
				here := map[string]bool{}
				for _, problem := range errors {
					here[problem.String()] = true
				}
				common = slices.DeleteFunc(common, func(problem problem) bool { return !here[problem.String()] })
			}
			if len(common) == 0 {
				return nil, nil
			}
		}
	}
	return common, nil
}

func (d *draft) certain(findings kubelith.Findings) kubelith.Findings {
	// The findings of one branch are not certain while another branch may yet fit.
	undecided := slices.Clone(d.unknown)
	for _, finding := range findings {
		isChoice := finding.Rule == "schema-any-of" || finding.Rule == "schema-one-of"
		if at := d.locate(finding); isChoice && slices.ContainsFunc(d.unknown, at.overlaps) {
			undecided = append(undecided, at)
		}
	}
	return slices.DeleteFunc(findings, func(finding kubelith.Finding) bool {
		return !isLocal[finding.Rule] ||
			slices.ContainsFunc(undecided, d.locate(finding).overlaps)
	})
}

// locate goes by the line first, which tells under which of its two names a field was given.
func (d *draft) locate(finding kubelith.Finding) *place {
	at := d.lines[min(max(finding.Line, 1), len(d.lines))-1].towards(finding.Path.Steps())
	// The path of a field that a CRD requires ends at the object that lacks it.
	for _, field := range at.field.Fields {
		if finding.Rule == "schema-required" && strings.HasSuffix("."+finding.Field, "."+field.Name) {
			return at.member(field.SnakeName)
		}
	}
	return at
}

func (d *draft) locateAll(findings kubelith.Findings) (problems []problem) {
	for _, finding := range findings {
		if finding.Rule == "cel-rules-skipped" {
			continue // it is about no attribute, and comes only with errors that are
		}
		source := "rule " + finding.Rule
		if finding.Field != "" && finding.Field != "<nil>" {
			source = fmt.Sprintf("field %s, %s", finding.Field, source)
		}
		problems = append(problems, problem{d.locate(finding), fmt.Sprintf("%s (%s)", finding.Message, source)})
	}
	return problems
}
