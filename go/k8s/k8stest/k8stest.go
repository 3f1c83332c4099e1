// Package k8stest gives each test a Kubernetes API server of its own, in the test's process and with no socket.
package k8stest

import (
	"testing"

	"k8s.io/client-go/rest"

	kubelith "github.com/kubelith/kubelith/go"
)

// Start starts a server that lasts until the end of the test, and gives the configuration of its administrator.
// As in envtest, the ServiceAccount plugin is off, since no controller makes the accounts that it would ask for.
func Start(t testing.TB, options ...kubelith.Option) *rest.Config {
	t.Helper()
	server, err := kubelith.NewServer(append([]kubelith.Option{kubelith.DisablePlugin("ServiceAccount")}, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	return Config(server)
}

// Config gives the configuration of a server's administrator, for a server that outlasts one test. It has no rate limit.
func Config(server *kubelith.Server) *rest.Config {
	// The host is one that never resolves, so a client that drops the transport cannot reach anything else.
	return &rest.Config{Host: "http://kubelith.invalid", Transport: server, QPS: -1}
}
