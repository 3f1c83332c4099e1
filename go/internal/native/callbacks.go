package native

// #include <kubelith.h>
import "C"

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net/http"
	"time"
	"unsafe"
)

const largestWebhookAnswer = 16 << 20

// The core names only loopback addresses, so the call uses no proxy and follows no redirect.
func postToWebhook(url string, trusted, review []byte, timeout time.Duration) (code int, answer []byte, _ error) {
	settings := new(tls.Config)
	if len(trusted) != 0 {
		if settings.RootCAs = x509.NewCertPool(); !settings.RootCAs.AppendCertsFromPEM(trusted) {
			return 0, nil, errors.New("its caBundle holds no certificate")
		}
	}
	client := http.Client{
		Transport:     &http.Transport{TLSClientConfig: settings, DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       timeout,
	}
	response, err := client.Post(url, "application/json", bytes.NewReader(review))
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, largestWebhookAnswer))
	return response.StatusCode, answer, err
}

//export kubelithCallWebhook
func kubelithCallWebhook(_ unsafe.Pointer, call *C.kl_webhook_call) {
	// The transport may still be sending the review when an early answer comes, so it gets a copy.
	review := bytes.Clone(borrowed(C.kl_webhook_call_body(call)))
	code, answer, err := postToWebhook(copied(C.kl_webhook_call_url(call)), borrowed(C.kl_webhook_call_ca_bundle(call)),
		review, time.Duration(C.kl_webhook_call_timeout_seconds(call))*time.Second)
	if err != nil {
		code, answer = 0, []byte(err.Error())
	}
	data, size := lend(answer)
	C.kl_webhook_call_answer(call, C.int(code), data, size)
}

//export kubelithVerifySignature
func kubelithVerifySignature(der *C.char, size C.size_t) C.int {
	request, err := x509.ParseCertificateRequest(C.GoBytes(unsafe.Pointer(der), C.int(size)))
	if err != nil || request.CheckSignature() != nil {
		return 0
	}
	return 1
}
