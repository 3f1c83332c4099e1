package native

// #include "calls.h"
import "C"

import "runtime"

// Role is what an input is to a run.
type Role C.kl_role

// The roles.
const (
	ToJudge   Role = C.KL_ROLE_INPUT
	Previous  Role = C.KL_ROLE_PREVIOUS
	InCluster Role = C.KL_ROLE_CLUSTER
)

// Input is a path, a text with a name, or a view.
type Input struct {
	Role   Role
	Name   string
	IsPath bool
	Text   []byte
	View   Subject
}

// Setting is a flag of the command, by name.
type Setting struct{ Name, Value string }

// Additions is what a run has beyond the one that it is copied from.
type Additions struct {
	Settings []Setting
	Inputs   []Input
}

// Run owns a kl_run that has loaded its schemas and cluster. It is only ever copied.
type Run struct {
	owner[*C.kl_run]
}

// Result has what a kl_result says. Findings are in its Outcome, and so is the stored form if that was kept.
type Result struct {
	Outcome
	Type                  int
	File, Note, Operation string
	Line                  int
	Object                ObjectName
	SkippedChecks         []string
}

// NewRun gives a prepared run. Base may be nil.
func (v *Validator) NewRun(base *Run, more Additions) (*Run, error) {
	run := new(Run)
	err := v.withRun(base, more, func(handle *C.kl_run) error {
		var kept *C.kl_run
		if err := try(func(failure **C.kl_error) C.kl_status { return C.kl_run_prepare(handle, failure) }); err != nil {
			return err
		}
		if err := try(func(failure **C.kl_error) C.kl_status { return C.kl_run_copy(handle, &kept, failure) }); err != nil {
			return err
		}
		run.own(kept, func(handle *C.kl_run) { C.kl_run_free(handle) })
		return nil
	})
	return run, err
}

// Execute gives every result. Base may be nil.
func (v *Validator) Execute(base *Run, more Additions) (results []Result, _ error) {
	err := v.withRun(base, more, func(handle *C.kl_run) error {
		var all *C.kl_results
		if err := try(func(failure **C.kl_error) C.kl_status { return C.kl_run_collect(handle, &all, failure) }); err != nil {
			return err
		}
		defer C.kl_results_free(all)
		results = make([]Result, C.kl_results_count(all))
		for i := range results {
			var err error
			if results[i], err = copyResult(C.result_at(all, C.size_t(i))); err != nil {
				return err
			}
		}
		return nil
	})
	return results, err
}

func copyResult(r C.result) (Result, error) {
	outcome, err := take(r.verdict)
	var skipped []string
	for check := r.first_skipped_check; check.size != 0; check = C.kl_result_skipped_check_at(r.handle, C.size_t(len(skipped))) {
		skipped = append(skipped, copied(check))
	}
	return Result{
		Outcome: outcome, Type: int(r.sort), File: copied(r.file), Note: copied(r.note), Operation: copied(r.operation),
		Line: int(r.line), Object: copyName(r.object), SkippedChecks: skipped,
	}, err
}

// withRun lends a run of its own to use.
func (v *Validator) withRun(base *Run, more Additions, use func(*C.kl_run) error) error {
	_, err := v.use(func(validator *C.kl_validator) (Outcome, error) {
		handle, err := v.startRun(validator, base)
		defer C.kl_run_free(handle)
		for i := 0; i < len(more.Settings) && err == nil; i++ {
			err = set(handle, more.Settings[i])
		}
		for i := 0; i < len(more.Inputs) && err == nil; i++ {
			err = v.add(handle, more.Inputs[i])
		}
		if err == nil {
			err = use(handle)
		}
		return Outcome{}, notAFinding(err)
	})
	return err
}

func (v *Validator) startRun(validator *C.kl_validator, base *Run) (*C.kl_run, error) {
	var handle *C.kl_run
	if base != nil {
		_, err := base.use(func(original *C.kl_run) (Outcome, error) {
			return Outcome{}, try(func(failure **C.kl_error) C.kl_status { return C.kl_run_copy(original, &handle, failure) })
		})
		return handle, err
	}
	err := try(func(failure **C.kl_error) C.kl_status { return C.kl_run_new(validator, &handle, failure) })
	if err == nil && v.flags&C.KL_READ_SERVER_MODE != 0 {
		err = set(handle, Setting{"input-mode", "server"})
	}
	return handle, err
}

func set(run *C.kl_run, setting Setting) error {
	value, err := terminated(setting.Value)
	if err != nil {
		return err
	}
	return tryWith(setting.Name, func(name *C.char, failure **C.kl_error) C.kl_status {
		return C.kl_run_set(run, name, value, failure)
	})
}

func (v *Validator) add(run *C.kl_run, input Input) error {
	defer runtime.KeepAlive(input.View.Source)
	view, err := input.View.read(v.flags)
	if err != nil {
		return err
	}
	return tryWith(input.Name, func(name *C.char, failure **C.kl_error) C.kl_status {
		role := C.kl_role(input.Role)
		switch {
		case input.IsPath:
			return C.kl_run_add_path(run, role, name, failure)
		case view.document != nil:
			return C.add_subject(run, role, name, view, failure)
		}
		data, size := lend(input.Text)
		return C.kl_run_add_text(run, role, name, data, size, 0, failure)
	})
}
