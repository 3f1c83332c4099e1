package native

// #include "calls.h"
import "C"

func (v *Validator) ask(call func(*C.kl_validator, **C.kl_document, **C.kl_error) C.kl_status) (Outcome, error) {
	return v.use(func(handle *C.kl_validator) (Outcome, error) { return answerOf(handle, call) })
}

// Kinds lists the kinds whose objects can be created.
func (v *Validator) Kinds() (Outcome, error) {
	return v.ask(func(handle *C.kl_validator, answer **C.kl_document, failure **C.kl_error) C.kl_status {
		return C.kl_validator_kinds(handle, answer, failure)
	})
}

// Explain describes a kind or one of its fields.
func (v *Validator) Explain(apiVersion, path string, depth int32) (Outcome, error) {
	cVersion, err := terminated(apiVersion)
	if err != nil {
		return Outcome{}, err
	}
	cPath, err := terminated(path)
	if err != nil {
		return Outcome{}, err
	}
	return v.ask(func(handle *C.kl_validator, answer **C.kl_document, failure **C.kl_error) C.kl_status {
		return C.kl_validator_explain(handle, cPath, cVersion, nil, C.int(depth), answer, failure)
	})
}
