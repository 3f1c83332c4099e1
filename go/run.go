package kubelith

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kubelith/kubelith/go/internal/native"
)

// Input is some objects: to judge, or for the options [Previous] and [ClusterState].
type Input struct {
	native native.Input
}

// File is a file, or the manifests anywhere in a folder.
func File(path string) Input { return Input{native.Input{Name: path, IsPath: true}} }

// Bytes is a JSON, YAML or protobuf stream. Results call it name.
func Bytes(name string, stream []byte) Input { return Input{native.Input{Name: name, Text: stream}} }

func inRole(role native.Role, inputs ...Input) []native.Input {
	given := make([]native.Input, len(inputs))
	for i, input := range inputs {
		given[i] = input.native
		given[i].Role = role
	}
	return given
}

// ResultType says what a [Result] is about.
type ResultType int

// The types of results.
const (
	// ObjectResult is an object. If the result has a Note, it was skipped for that reason.
	ObjectResult ResultType = iota
	// UnreadableText is text from which no object could be read. The Errors say why.
	UnreadableText
	// GoneObject is a previous object that no input pairs with, under the setting "prune".
	GoneObject
	// SkippedFile is a file in a folder that holds no manifest. The Note says what it is.
	SkippedFile
	// UnopenedFile is a file that cannot be opened. The Note says why.
	UnopenedFile
	// Notice is a warning about the whole run, in the Note.
	Notice
)

// Result is what a run has to say about one object, one file, or itself.
type Result struct {
	Report
	Type ResultType
	// File and Line say where it starts.
	File   string
	Line   int
	Object ObjectName
	// Operation is "create", "update" or "unchanged".
	Operation string
	Note      string
	// SkippedChecks are those that too little is known of the cluster for.
	SkippedChecks []string
	// Stored is the JSON that the server would return for a valid object, under the option [KeepStored].
	Stored []byte
}

// Results are in the order of the inputs.
type Results []Result

// Report gathers the findings of all the results.
func (results Results) Report() (all Report) {
	for _, result := range results {
		all.Errors = append(all.Errors, result.Errors...)
		all.Warnings = append(all.Warnings, result.Warnings...)
		all.Pods = append(all.Pods, result.Pods...)
	}
	return all
}

// Err gives nil if the kubelith command would exit with 0. Otherwise it is [Findings], or why files cannot be opened.
func (results Results) Err() error {
	var unopened []error
	for _, result := range results {
		if result.Type == UnopenedFile {
			unopened = append(unopened, fmt.Errorf("kubelith: %s: %s", result.File, result.Note))
		}
	}
	if unopened != nil {
		return errors.Join(unopened...)
	}
	return results.Report().Err()
}

// Run does all that `kubelith validate` does, on every core: it finds the CRDs among the inputs, pairs each object with
// its previous one, and gives a result for each. What is wrong with an input is a result, and no error.
func (v *Validator) Run(inputs ...Input) (Results, error) {
	return v.execute(native.Additions{Inputs: inRole(native.ToJudge, inputs...)})
}

func (v *Validator) execute(more native.Additions) (Results, error) {
	given, err := v.native.Execute(v.run, more)
	if err != nil {
		return nil, err
	}
	results := make(Results, len(given))
	for i, result := range given {
		report, _ := reportOf(result.Outcome, nil)
		results[i] = Result{
			Report: report, Type: ResultType(result.Type), File: result.File, Line: result.Line, Object: result.Object,
			Operation: result.Operation, Note: result.Note, SkippedChecks: result.SkippedChecks, Stored: result.JSON,
		}
	}
	return results, nil
}

// update is a run over one input, as the calls that take an object and its previous form mean it.
func (v *Validator) update(object Input, previous *Input, settings ...native.Setting) (Results, error) {
	more := native.Additions{
		Settings: append(settings, native.Setting{Name: "allow-empty-lists"}),
		Inputs:   inRole(native.ToJudge, object),
	}
	if previous != nil {
		more.Settings = append(more.Settings, native.Setting{Name: "pair-lone"})
		more.Inputs = append(more.Inputs, inRole(native.Previous, *previous)...)
	}
	return v.execute(more)
}

func (v *Validator) updateBytes(manifest, previous []byte, settings ...native.Setting) (Results, error) {
	if previous == nil {
		return v.update(Bytes("", manifest), nil, settings...)
	}
	before := Bytes("previous", previous)
	return v.update(Bytes("", manifest), &before, settings...)
}

// onlyStored gives the stored form of the one object of a run. The server returns a workload whatever its pods.
func onlyStored(results Results, err error) ([]byte, error) {
	if err != nil {
		return nil, err
	}
	if report := results.Report(); !report.Valid() {
		return nil, report.Errors
	}
	objects := slices.DeleteFunc(results, func(result Result) bool { return result.Type != ObjectResult })
	if len(objects) != 1 {
		return nil, fmt.Errorf("kubelith: a dry run takes one object, not %d; use Run and KeepStored", len(objects))
	}
	if objects[0].Stored == nil {
		return nil, fmt.Errorf("kubelith: the object was skipped: %s", objects[0].Note)
	}
	return objects[0].Stored, nil
}
