package native

// #include "calls.h"
import "C"

import "errors"

// Options is what a Validator or a Server is built from. With no handle, it takes only what a run adds to a validator.
type Options struct {
	handle     *C.kl_options
	ServerMode bool
	Run        Additions
	// These two are for a Server alone.
	ServerFlags     ServerFlags
	DisabledPlugins []string
}

// RefuseThoseOfServer fails if an option is one that only a Server takes.
func (o *Options) RefuseThoseOfServer() error {
	if o.ServerFlags != 0 || len(o.DisabledPlugins) != 0 {
		return errors.New("kubelith: one of the options is for NewServer alone")
	}
	return nil
}

// ErrTooLate is given for an option that a validator cannot gain.
var ErrTooLate = errors.New("kubelith: the release, feature gates, schemas and input mode are options of NewValidator")

func (o *Options) change(text string, call func(text *C.char, failure **C.kl_error) C.kl_status) error {
	if o.handle == nil {
		return ErrTooLate
	}
	return tryWith(text, call)
}

// withOptions lends to build the options that configure sets.
func withOptions(configure, build func(*Options) error) error {
	var handle *C.kl_options
	if err := try(func(failure **C.kl_error) C.kl_status { return C.kl_options_new(&handle, failure) }); err != nil {
		return err
	}
	defer C.kl_options_free(handle)
	options := Options{handle: handle}
	if err := configure(&options); err != nil {
		return err
	}
	return build(&options)
}

// SetRelease takes a release such as "1.34".
func (o *Options) SetRelease(release string) error {
	return o.change(release, func(release *C.char, failure **C.kl_error) C.kl_status {
		return C.kl_options_set_release(o.handle, release, failure)
	})
}

// SetFeatureGate turns a gate on or off.
func (o *Options) SetFeatureGate(name string, enabled bool) error {
	var flag C.int
	if enabled {
		flag = 1
	}
	return o.change(name, func(name *C.char, failure **C.kl_error) C.kl_status {
		return C.kl_options_set_feature_gate(o.handle, name, flag, failure)
	})
}

// AddSchemas adds the CRDs of a stream, which messages call name.
func (o *Options) AddSchemas(name string, stream []byte) error {
	data, size := lend(stream)
	return o.change(name, func(name *C.char, failure **C.kl_error) C.kl_status {
		return C.kl_options_add_schemas(o.handle, name, data, size, failure)
	})
}

// AddSchemaPath adds the CRDs of a file or folder.
func (o *Options) AddSchemaPath(path string) error {
	return o.change(path, func(path *C.char, failure **C.kl_error) C.kl_status {
		return C.kl_options_add_schema_path(o.handle, path, failure)
	})
}

// Validator owns a kl_validator.
type Validator struct {
	owner[*C.kl_validator]
	flags C.unsigned
}

// NewValidator builds one from the options that configure sets, and gives those of them that belong to a run.
func NewValidator(configure func(*Options) error) (v *Validator, run Additions, err error) {
	err = withOptions(configure, func(options *Options) error {
		if err := options.RefuseThoseOfServer(); err != nil {
			return err
		}
		var handle *C.kl_validator
		if err := try(func(failure **C.kl_error) C.kl_status {
			return C.kl_validator_new(options.handle, &handle, failure)
		}); err != nil {
			return err
		}
		v, run = new(Validator), options.Run
		v.own(handle, func(handle *C.kl_validator) { C.kl_validator_free(handle) })
		if options.ServerMode {
			v.flags = C.KL_READ_SERVER_MODE
		}
		return nil
	})
	return v, run, err
}

// Check judges the objects of a stream. A nil previous makes them creates.
func (v *Validator) Check(stream, previous []byte) (Outcome, error) {
	data, size := lend(stream)
	before, beforeSize := lend(previous)
	return v.use(func(handle *C.kl_validator) (Outcome, error) {
		return take(C.check_text(handle, data, size, before, beforeSize, v.flags))
	})
}

// DryRun judges one object and, if it is valid, gives the JSON that the server would return.
func (v *Validator) DryRun(object, previous []byte) (Outcome, error) {
	data, size := lend(object)
	before, beforeSize := lend(previous)
	return v.use(func(handle *C.kl_validator) (Outcome, error) {
		return take(C.dry_run_text(handle, data, size, before, beforeSize, v.flags))
	})
}
