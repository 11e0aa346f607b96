// Sends events, one at a time, to a stand-in for Sentry over TLS.
package main

import (
	"crypto/x509"
	"io"
	"net/http"
	"net/http/httptest"

	"github.com/getsentry/sentry-go"
	"github.com/schedscope/schedscope/realworld/load"
)

func main() {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_, _ = io.WriteString(w, `{"id":"fc6d8c0c43fc4630ad850ee518f1b9d0"}`)
	}))
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	load.Must(sentry.Init(sentry.ClientOptions{
		Dsn:       "https://key@" + server.Listener.Addr().String() + "/1",
		Transport: sentry.NewHTTPSyncTransport(),
		CaCerts:   roots,
	}))

	load.Run(1, func(_, _ int) error {
		sentry.CaptureMessage("payment refused")
		return nil
	})
}
