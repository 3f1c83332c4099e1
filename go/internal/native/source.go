package native

// #include "calls.h"
import "C"

import (
	"runtime"
	"sync"
)

// Source is the text of a view. The core reads it when it is first judged, so that findings have their lines, and
// keeps the result, so that judging each item of a list does not read the list each time.
type Source struct {
	Text []byte
	Type string // such as "core/v1.Pod", for text that names no kind

	byMode [C.KL_READ_SERVER_MODE + 1]struct {
		once     sync.Once
		document *C.kl_document
		err      error
	}
}

// Subject is a source, or one of its objects.
type Subject struct {
	Source *Source // nil for none
	Item   int     // negative for the whole
}

func (s Subject) read(flags C.unsigned) (C.subject, error) {
	if s.Source == nil {
		return C.subject{item: -1}, nil
	}
	read := &s.Source.byMode[flags]
	read.once.Do(func() {
		var document *C.kl_document
		data, size := lend(s.Source.Text)
		read.err = tryWith(s.Source.Type, func(name *C.char, failure **C.kl_error) C.kl_status {
			return C.kl_document_read(data, size, flags, name, &document, failure)
		})
		read.document = document
		runtime.AddCleanup(s.Source, func(document *C.kl_document) { C.kl_document_free(document) }, document)
	})
	return C.subject{read.document, C.ptrdiff_t(s.Item)}, read.err
}

// CheckSubject judges object as an update of previous, or as a create if that has no source.
func (v *Validator) CheckSubject(object, previous Subject) (Outcome, error) {
	defer runtime.KeepAlive(object.Source)
	defer runtime.KeepAlive(previous.Source)
	after, err := object.read(v.flags)
	if err != nil {
		return Outcome{}, err
	}
	before, err := previous.read(v.flags)
	if err != nil {
		return Outcome{}, inPrevious(err)
	}
	return v.use(func(handle *C.kl_validator) (Outcome, error) {
		return take(C.check_subjects(handle, after, before))
	})
}
