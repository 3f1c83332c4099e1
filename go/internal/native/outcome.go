// Package native is the only one that calls the C ABI. It copies what it gets into Go memory.
package native

// #cgo CFLAGS: -I${SRCDIR}/../../../capi/include -I${SRCDIR}/../../..
// #include "calls.h"
import "C"

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unsafe"

	_ "github.com/kubelith/kubelith" // the headers
)

// Outcome is what a call gave.
type Outcome struct {
	Errors, Warnings, Pods []Finding
	JSON                   []byte
}

// ReadError is text that cannot be read.
type ReadError Finding

func (e *ReadError) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

// inPrevious keeps a fault in the previous object from passing for a finding about the new one.
func inPrevious(err error) error {
	if _, unreadable := err.(*ReadError); unreadable {
		return fmt.Errorf("kubelith: the previous object cannot be read: %v", err)
	}
	return err
}

// notAFinding is for a schema, a cluster or a previous object, whose faults are not those of what is judged.
func notAFinding(err error) error {
	if _, unreadable := err.(*ReadError); unreadable {
		return fmt.Errorf("kubelith: %v", err)
	}
	return err
}

// Version is that of the library.
func Version() string { return C.GoString(C.kl_version()) }

// Releases lists the supported releases of Kubernetes, oldest first.
func Releases() (releases []string) {
	for i := C.size_t(0); C.kl_release_at(i) != nil; i++ {
		releases = append(releases, C.GoString(C.kl_release_at(i)))
	}
	return releases
}

func borrowed(text C.kl_str) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(text.data)), text.size)
}

func copied(text C.kl_str) string { return string(borrowed(text)) }

// lend gives NULL for a nil slice, and only for that.
func lend(data []byte) (*C.char, C.size_t) {
	return (*C.char)(unsafe.Pointer(unsafe.SliceData(data))), C.size_t(len(data))
}

// refuseNUL fails for text that C would cut short.
func refuseNUL(text string) error {
	if strings.Contains(text, "\x00") {
		return fmt.Errorf("kubelith: %q has a NUL in it", text)
	}
	return nil
}

// terminated gives a C string in Go memory.
func terminated(text string) (*C.char, error) {
	if err := refuseNUL(text); err != nil {
		return nil, err
	}
	data, _ := lend(append([]byte(text), 0))
	return data, nil
}

// take copies and frees what finish() returned.
func take(o C.outcome) (Outcome, error) {
	if o.is_held == 0 {
		return Outcome{}, nil
	}
	defer C.free_outcome(o)
	switch o.status {
	case C.KL_OK:
	case C.KL_ERROR_INPUT:
		failure := ReadError{
			Reason: "Unreadable", Rule: copied(C.kl_error_rule(o.error)), Message: copied(C.kl_error_message(o.error)),
			Line: int(C.kl_error_line(o.error)), Column: int(C.kl_error_column(o.error)), Stage: "reading",
		}
		if o.failed_in_previous != 0 {
			return Outcome{}, inPrevious(&failure)
		}
		return Outcome{}, &failure
	case C.KL_ERROR_MEMORY:
		return Outcome{}, errors.New("kubelith: out of memory")
	default:
		return Outcome{}, fmt.Errorf("kubelith: %s", borrowed(C.kl_error_message(o.error)))
	}
	findings := unsafe.Slice(o.findings, o.error_count+o.warning_count+o.pod_count)
	outcome := Outcome{
		Errors:   copyFindings(findings[:o.error_count]),
		Warnings: copyFindings(findings[o.error_count:][:o.warning_count]),
		Pods:     copyFindings(findings[o.error_count+o.warning_count:]),
	}
	if o.buffer != nil {
		outcome.JSON = bytes.Clone(borrowed(o.text))
	}
	return outcome, nil
}

// try makes a call that gives nothing but a status.
func try(call func(failure **C.kl_error) C.kl_status) error {
	var failure *C.kl_error
	status := call(&failure)
	return errorOf(status, failure)
}

// answerOf makes a call that answers with a document, and gives that as JSON.
func answerOf[H any](handle H, call func(H, **C.kl_document, **C.kl_error) C.kl_status) (Outcome, error) {
	var answer *C.kl_document
	var failure *C.kl_error
	status := call(handle, &answer, &failure)
	return take(C.finish(C.outcome{status: status, error: failure}, answer))
}

// errorOf frees failure.
func errorOf(status C.kl_status, failure *C.kl_error) error {
	if status == C.KL_OK {
		return nil
	}
	_, err := take(C.finish(C.outcome{status: status, error: failure}, nil))
	return err
}

// tryWith makes such a call with a C string.
func tryWith(text string, call func(text *C.char, failure **C.kl_error) C.kl_status) error {
	argument, err := terminated(text)
	if err != nil {
		return err
	}
	return try(func(failure **C.kl_error) C.kl_status { return call(argument, failure) })
}
