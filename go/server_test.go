package kubelith_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	kubelith "github.com/kubelith/kubelith/go"
	corev1 "github.com/kubelith/kubelith/go/api/core/v1"
)

const configMaps = "/api/v1/namespaces/default/configmaps"

func newServer(t *testing.T, options ...kubelith.Option) *kubelith.Server {
	t.Helper()
	server, err := kubelith.NewServer(options...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	return server
}

func open(ctx context.Context, t *testing.T, server *kubelith.Server, method, target, body string) *http.Response {
	t.Helper()
	request, _ := http.NewRequestWithContext(ctx, method, "http://kubelith.invalid"+target, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/yaml")
	response, err := server.RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { response.Body.Close() })
	return response
}

func wantAnswer(t *testing.T, server *kubelith.Server, method, target, body string, code int, text string) {
	t.Helper()
	response := open(t.Context(), t, server, method, target, body)
	if got, _ := io.ReadAll(response.Body); response.StatusCode != code || !strings.Contains(string(got), text) {
		t.Errorf("%s %s gave %d %.500s, want %d with %s", method, target, response.StatusCode, got, code, text)
	}
}

func TestAServerStartsFromWhatAnotherSaved(t *testing.T) {
	first := newServer(t)
	wantAnswer(t, first, "POST", configMaps, settingsMap, 201, `"uid"`)
	wantAnswer(t, first, "POST", configMaps, strings.Repeat("#", 4<<20), 413, "Status")
	saved, err := first.Save()
	if err != nil {
		t.Fatal(err)
	}
	second := newServer(t, kubelith.ClusterState(kubelith.Bytes("saved", saved)))
	wantAnswer(t, second, "POST", configMaps, settingsMap, 409, "AlreadyExists")
	wantAnswer(t, newServer(t), "GET", configMaps+"/settings", "", 404, "NotFound")
}

func TestAWatchEndsWithItsBodyItsContextOrItsServer(t *testing.T) {
	for _, ending := range []string{"body", "context", "server"} {
		server := newServer(t)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		body := open(ctx, t, server, "GET", configMaps+"?watch=true", "").Body
		wantAnswer(t, server, "POST", configMaps, settingsMap, 201, "")
		events := bufio.NewReader(body)
		if line, err := events.ReadString('\n'); err != nil || !strings.Contains(line, `"ADDED"`) {
			t.Fatal(line, err)
		}
		go map[string]func(){"body": func() { body.Close() }, "context": cancel, "server": func() { server.Close() }}[ending]()
		if _, err := events.ReadString('\n'); err == nil || (ending == "context") != errors.Is(err, context.Canceled) {
			t.Errorf("the end of its %s gave %v", ending, err)
		}
	}
}

func TestAServerCallsATestsWebhook(t *testing.T) {
	webhook := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review struct{ Request struct{ UID string } }
		json.NewDecoder(r.Body).Decode(&review)
		fmt.Fprintf(w, `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
			"response": {"uid": %q, "allowed": false, "status": {"code": 403, "message": "not today"}}}`, review.Request.UID)
	}))
	defer webhook.Close()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw})
	server := newServer(t)
	wantAnswer(t, server, "POST", "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations", fmt.Sprintf(`
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: test}
webhooks:
- {name: test.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: %q, caBundle: %s},
   rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}]}
`, webhook.URL, base64.StdEncoding.EncodeToString(certificate)), 201, "")
	wantAnswer(t, server, "POST", configMaps, settingsMap, 403, "not today")
}

func TestOptionsThatDoNotApplyAreRefused(t *testing.T) {
	for _, option := range []kubelith.Option{kubelith.Namespace("a"), kubelith.Previous(kubelith.File("a")), kubelith.Release("1")} {
		if _, err := kubelith.NewServer(option); err == nil {
			t.Error("a server took an option that it cannot heed")
		}
	}
	for _, option := range []kubelith.Option{kubelith.Controllers(), kubelith.DisablePlugin("Priority")} {
		_, first := kubelith.NewValidator(option)
		if _, second := newValidator(t).With(option); first == nil || second == nil {
			t.Error("a validator took an option of a server")
		}
	}
}

func TestProtobufIsAnInputAndAnOutput(t *testing.T) {
	encoded, err := kubelith.ToProtobuf(pod("restartPolicy: Maybe"))
	if err != nil || !bytes.HasPrefix(encoded, []byte("k8s\x00")) {
		t.Fatal(encoded, err)
	}
	var finding kubelith.Finding
	if err := newValidator(t).ValidateBytes(encoded); !errors.As(err, &finding) || finding.Field != "spec.restartPolicy" {
		t.Errorf("got %v", err)
	}
	if view, err := corev1.ParsePod(encoded); err != nil || view.Spec().Containers().At(0).Image() != "app" {
		t.Errorf("got %v", err)
	}
}
