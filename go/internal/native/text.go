package native

// #include "calls.h"
import "C"

import "bytes"

// ToYAML reads one document and writes it as YAML.
func ToYAML(text []byte) ([]byte, error) {
	var document *C.kl_document
	data, size := lend(text)
	if err := try(func(failure **C.kl_error) C.kl_status {
		return C.kl_document_read(data, size, 0, nil, &document, failure)
	}); err != nil {
		return nil, err
	}
	defer C.kl_document_free(document)
	var buffer *C.kl_buffer
	if err := try(func(failure **C.kl_error) C.kl_status {
		return C.kl_document_write(document, C.KL_FORMAT_YAML, &buffer, failure)
	}); err != nil {
		return nil, err
	}
	defer C.kl_buffer_free(buffer)
	return bytes.Clone(borrowed(C.kl_buffer_text(buffer))), nil
}
