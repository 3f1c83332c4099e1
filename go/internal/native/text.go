package native

// #include "calls.h"
import "C"

import "bytes"

// Format is a kl_format.
type Format C.kl_format

// The formats.
const (
	JSON     Format = C.KL_FORMAT_JSON
	YAML     Format = C.KL_FORMAT_YAML
	Protobuf Format = C.KL_FORMAT_PROTOBUF
)

// PatchType is a kl_patch_type.
type PatchType C.kl_patch_type

// The types of patches.
const (
	JSONPatch      PatchType = C.KL_PATCH_JSON
	MergePatch     PatchType = C.KL_PATCH_MERGE
	StrategicPatch PatchType = C.KL_PATCH_STRATEGIC
)

// documentFrom makes a call that gives a document, which is the caller's to free.
func documentFrom(call func(**C.kl_document, **C.kl_error) C.kl_status) (*C.kl_document, error) {
	var document *C.kl_document
	err := try(func(failure **C.kl_error) C.kl_status { return call(&document, failure) })
	return document, err
}

// bytesFrom makes a call that gives a buffer.
func bytesFrom(call func(**C.kl_buffer, **C.kl_error) C.kl_status) ([]byte, error) {
	var buffer *C.kl_buffer
	if err := try(func(failure **C.kl_error) C.kl_status { return call(&buffer, failure) }); err != nil {
		return nil, err
	}
	defer C.kl_buffer_free(buffer)
	return bytes.Clone(borrowed(C.kl_buffer_text(buffer))), nil
}

func readDocument(text []byte) (*C.kl_document, error) {
	data, size := lend(text)
	return documentFrom(func(document **C.kl_document, failure **C.kl_error) C.kl_status {
		return C.kl_document_read(data, size, 0, nil, document, failure)
	})
}

func writeDocument(document *C.kl_document, format Format) ([]byte, error) {
	return bytesFrom(func(buffer **C.kl_buffer, failure **C.kl_error) C.kl_status {
		return C.kl_document_write(document, C.kl_format(format), buffer, failure)
	})
}

// Convert reads one document and writes it in a format.
func Convert(text []byte, format Format) ([]byte, error) {
	document, err := readDocument(text)
	if err != nil {
		return nil, err
	}
	defer C.kl_document_free(document)
	return writeDocument(document, format)
}

// ApplyPatch gives the patched object as JSON.
func ApplyPatch(object []byte, sort PatchType, patch []byte) ([]byte, error) {
	document, err := readDocument(object)
	if err != nil {
		return nil, err
	}
	defer C.kl_document_free(document)
	data, size := lend(patch)
	patched, err := documentFrom(func(patched **C.kl_document, failure **C.kl_error) C.kl_status {
		return C.kl_patch_apply(document, C.kl_patch_type(sort), data, size, patched, failure)
	})
	if err != nil {
		return nil, err
	}
	defer C.kl_document_free(patched)
	return writeDocument(patched, JSON)
}

// MakePatch gives the patch that turns one object into another, as JSON.
func MakePatch(from, to []byte, sort PatchType) ([]byte, error) {
	var documents [2]*C.kl_document
	for i, text := range [][]byte{from, to} {
		var err error
		if documents[i], err = readDocument(text); err != nil {
			return nil, err
		}
		defer C.kl_document_free(documents[i])
	}
	return bytesFrom(func(buffer **C.kl_buffer, failure **C.kl_error) C.kl_status {
		return C.kl_patch_make(documents[0], documents[1], C.kl_patch_type(sort), buffer, failure)
	})
}
