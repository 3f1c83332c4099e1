package native

// #include "calls.h"
import "C"

// Options is what a Validator is built from.
type Options struct {
	handle     *C.kl_options
	ServerMode bool
}

// SetRelease takes a release such as "1.34".
func (o *Options) SetRelease(release string) error {
	return tryWith(release, func(release *C.char, failure **C.kl_error) C.kl_status {
		return C.kl_options_set_release(o.handle, release, failure)
	})
}

// SetFeatureGate turns a gate on or off.
func (o *Options) SetFeatureGate(name string, enabled bool) error {
	var flag C.int
	if enabled {
		flag = 1
	}
	return tryWith(name, func(name *C.char, failure **C.kl_error) C.kl_status {
		return C.kl_options_set_feature_gate(o.handle, name, flag, failure)
	})
}

// AddSchemas adds the CRDs of a stream, which messages call name.
func (o *Options) AddSchemas(name string, stream []byte) error {
	data, size := lend(stream)
	return tryWith(name, func(name *C.char, failure **C.kl_error) C.kl_status {
		return C.kl_options_add_schemas(o.handle, name, data, size, failure)
	})
}

// AddSchemaPath adds the CRDs of a file or folder.
func (o *Options) AddSchemaPath(path string) error {
	return tryWith(path, func(path *C.char, failure **C.kl_error) C.kl_status {
		return C.kl_options_add_schema_path(o.handle, path, failure)
	})
}

// Validator owns a kl_validator.
type Validator struct {
	owner[*C.kl_validator]
	flags C.unsigned
}

// NewValidator builds one from the options that configure sets.
func NewValidator(configure func(*Options) error) (*Validator, error) {
	var options Options
	if err := try(func(failure **C.kl_error) C.kl_status { return C.kl_options_new(&options.handle, failure) }); err != nil {
		return nil, err
	}
	defer C.kl_options_free(options.handle)
	if err := configure(&options); err != nil {
		return nil, err
	}
	var handle *C.kl_validator
	if err := try(func(failure **C.kl_error) C.kl_status {
		return C.kl_validator_new(options.handle, &handle, failure)
	}); err != nil {
		return nil, err
	}
	v := new(Validator)
	v.own(handle, func(handle *C.kl_validator) { C.kl_validator_free(handle) })
	if options.ServerMode {
		v.flags = C.KL_READ_SERVER_MODE
	}
	return v, nil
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
