package native

// #include "calls.h"
// void kubelithCallWebhook(void* context, kl_webhook_call* call);
// int kubelithVerifySignature(char* der, size_t size);
import "C"

import (
	"bytes"
	"errors"
	"io"
	"unsafe"
)

// ServerFlags are those of kl_server_new.
type ServerFlags C.unsigned

// The flags.
const (
	Controllers ServerFlags = C.KL_SERVER_CONTROLLERS
	NoAdmission ServerFlags = C.KL_SERVER_NO_ADMISSION
	AllAPIs     ServerFlags = C.KL_SERVER_ALL_APIS
)

// Server owns a kl_server.
type Server struct {
	owner[*C.kl_server]
}

// NewServer builds one from the options that configure sets.
func NewServer(configure func(*Options) error) (*Server, error) {
	server := new(Server)
	err := withOptions(configure, func(options *Options) error {
		if err := options.finishForServer(); err != nil {
			return err
		}
		var handle *C.kl_server
		if err := try(func(failure **C.kl_error) C.kl_status {
			return C.kl_server_new(options.handle, C.unsigned(options.ServerFlags), &handle, failure)
		}); err != nil {
			return err
		}
		C.kl_server_set_webhook_caller(handle, (*[0]byte)(C.kubelithCallWebhook), nil)
		C.kl_server_set_signature_verifier(handle, (*[0]byte)(C.kubelithVerifySignature))
		server.own(handle, func(handle *C.kl_server) { C.kl_server_free(handle) })
		return nil
	})
	return server, err
}

var errNotOfServer = errors.New("kubelith: a server takes no settings of a run; each request has its own")

func (o *Options) finishForServer() error {
	if len(o.Run.Settings) != 0 {
		return errNotOfServer
	}
	for _, plugin := range o.DisabledPlugins {
		if err := tryWith(plugin, func(name *C.char, failure **C.kl_error) C.kl_status {
			return C.kl_options_disable_server_plugin(o.handle, name, failure)
		}); err != nil {
			return err
		}
	}
	for _, input := range o.Run.Inputs {
		if input.Role != InCluster {
			return errNotOfServer
		}
		if err := tryWith(input.Name, func(name *C.char, failure **C.kl_error) C.kl_status {
			if input.IsPath {
				return C.kl_options_add_server_path(o.handle, name, failure)
			}
			data, size := lend(input.Text)
			return C.kl_options_add_server_objects(o.handle, name, data, size, failure)
		}); err != nil {
			return err
		}
	}
	return nil
}

// Response has either a Body or a Stream.
type Response struct {
	Code    int
	Headers string
	Body    []byte
	Stream  *Stream
}

// Request is kl_server_request.
func (s *Server) Request(method, target, headers string, body []byte) (response Response, _ error) {
	var texts [3]*C.char
	for i, text := range []string{method, target, headers} {
		var err error
		if texts[i], err = terminated(text); err != nil {
			return response, err
		}
	}
	var handle *C.kl_response
	data, size := lend(body)
	if _, err := s.use(func(server *C.kl_server) (Outcome, error) {
		return Outcome{}, try(func(failure **C.kl_error) C.kl_status {
			return C.kl_server_request(server, texts[0], texts[1], texts[2], data, size, &handle, failure)
		})
	}); err != nil {
		return response, err
	}
	response.Code, response.Headers = int(C.kl_response_code(handle)), copied(C.kl_response_headers(handle))
	if C.kl_response_is_stream(handle) != 0 {
		response.Stream = new(Stream)
		response.Stream.own(handle, func(handle *C.kl_response) { C.kl_response_free(handle) })
	} else {
		response.Body = bytes.Clone(borrowed(C.kl_response_body(handle)))
		C.kl_response_free(handle)
	}
	return response, nil
}

// Save is kl_server_save.
func (s *Server) Save() ([]byte, error) {
	outcome, err := s.use(func(server *C.kl_server) (Outcome, error) {
		saved, err := bytesFrom(func(buffer **C.kl_buffer, failure **C.kl_error) C.kl_status {
			return C.kl_server_save(server, buffer, failure)
		})
		return Outcome{JSON: saved}, err
	})
	return outcome.JSON, err
}

// Stream owns the kl_response of a watch.
type Stream struct {
	owner[*C.kl_response]
}

// Next waits for more bytes, and gives io.EOF at the end. One goroutine may call it at a time.
func (s *Stream) Next() ([]byte, error) {
	outcome, err := s.use(func(handle *C.kl_response) (Outcome, error) {
		var next C.kl_str
		var hasEnded C.int
		for next.size == 0 && hasEnded == 0 {
			if err := try(func(failure **C.kl_error) C.kl_status {
				return C.kl_response_next(handle, -1, &next, &hasEnded, failure)
			}); err != nil {
				return Outcome{}, err
			}
		}
		if next.size == 0 {
			return Outcome{}, io.EOF
		}
		return Outcome{JSON: C.GoBytes(unsafe.Pointer(next.data), C.int(next.size))}, nil
	})
	return outcome.JSON, err
}

// End wakes a goroutine that waits in Next, and then frees the stream.
func (s *Stream) End() {
	_, _ = s.use(func(handle *C.kl_response) (Outcome, error) { // it fails only if the stream has been ended
		C.kl_response_cancel(handle)
		return Outcome{}, nil
	})
	s.Close()
}
