package kubelith

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/kubelith/kubelith/go/internal/native"
)

// Controllers makes a [Server] delete the dependents of deleted owners, and empty deleted namespaces.
func Controllers() Option { return serverFlag(native.Controllers) }

// WithoutAdmission makes a [Server] run no admission plugin.
func WithoutAdmission() Option { return serverFlag(native.NoAdmission) }

// AllAPIs makes a [Server] serve the release's alpha and beta APIs too.
func AllAPIs() Option { return serverFlag(native.AllAPIs) }

// DisablePlugin turns off one of a [Server]'s admission plugins, such as "ServiceAccount".
func DisablePlugin(name string) Option {
	return Option{func(o *native.Options) error {
		o.DisabledPlugins = append(o.DisabledPlugins, name)
		return nil
	}}
}

func serverFlag(flag native.ServerFlags) Option {
	return Option{func(o *native.Options) error {
		o.ServerFlags |= flag
		return nil
	}}
}

// Server is a Kubernetes API server in this process, for tests and rehearsals. It keeps everything in memory and opens
// no socket: it is the transport of its clients, whose requests are an administrator's unless they impersonate.
// Goroutines may share it. The package k8s/k8stest makes a *rest.Config of one.
type Server struct {
	native *native.Server
}

// NewServer starts a server. It takes the options for a release, feature gates and CRDs, and those that name it.
// It starts with the objects of [ClusterState].
func NewServer(options ...Option) (*Server, error) {
	server, err := native.NewServer(applyAll(options))
	if err != nil {
		return nil, err
	}
	return &Server{server}, nil
}

// Close waits for the requests under way, ends every watch and frees the server. It never fails.
func (s *Server) Close() error {
	s.native.Close()
	return nil
}

// Save gives all that the server holds, the values of Secrets included, as JSON Lines for [ClusterState].
func (s *Server) Save() ([]byte, error) { return s.native.Save() }

// One byte more than the server takes, which is enough for it to refuse the request.
const mostBodyBytes = 3<<20 + 1

// RoundTrip answers a request, whatever host it names.
func (s *Server) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		defer request.Body.Close()
		var err error
		if body, err = io.ReadAll(io.LimitReader(request.Body, mostBodyBytes)); err != nil {
			return nil, err
		}
	}
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	var headers strings.Builder
	_ = request.Header.Write(&headers) // a Builder takes everything
	answer, err := s.native.Request(cmp.Or(request.Method, http.MethodGet), request.URL.RequestURI(), headers.String(), body)
	if err != nil {
		return nil, err
	}
	response := &http.Response{
		Status: fmt.Sprintf("%d %s", answer.Code, http.StatusText(answer.Code)), StatusCode: answer.Code,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1, Header: http.Header{}, Request: request,
		Body: io.NopCloser(bytes.NewReader(answer.Body)), ContentLength: int64(len(answer.Body)),
	}
	for line := range strings.Lines(answer.Headers) {
		name, value, _ := strings.Cut(line, ":")
		response.Header.Add(name, strings.TrimSpace(value))
	}
	if answer.Stream != nil {
		stopWatching := context.AfterFunc(request.Context(), answer.Stream.End)
		response.Body, response.ContentLength = &watchBody{answer.Stream, request.Context(), stopWatching, nil}, -1
	}
	return response, nil
}

type watchBody struct {
	stream              *native.Stream
	request             context.Context
	stopWatchingRequest func() bool
	unread              []byte
}

func (b *watchBody) Read(into []byte) (int, error) {
	if len(b.unread) == 0 {
		var err error
		if b.unread, err = b.stream.Next(); err != nil {
			return 0, cmp.Or(b.request.Err(), err)
		}
	}
	count := copy(into, b.unread)
	b.unread = b.unread[count:]
	return count, nil
}

func (b *watchBody) Close() error {
	b.stopWatchingRequest()
	b.stream.End()
	return nil
}
