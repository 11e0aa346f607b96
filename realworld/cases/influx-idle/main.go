// Writes points from many goroutines to a stand-in for InfluxDB over TLS.
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	influxdb "github.com/influxdata/influxdb-client-go/v2"
	"github.com/schedscope/schedscope/realworld/load"
)

func main() {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		time.Sleep(2 * time.Millisecond)
		w.WriteHeader(http.StatusNoContent)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0) // it would log each handshake that the client drops
	server.StartTLS()
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	options := influxdb.DefaultOptions().SetTLSConfig(&tls.Config{RootCAs: roots})
	client := influxdb.NewClientWithOptions(server.URL, "token", options)

	ctx := context.Background()
	buckets := []string{"cpu", "memory", "disk", "network", "load", "swap", "files", "users"}
	load.Run(1, func(_, _ int) error {
		var round sync.WaitGroup
		for _, bucket := range buckets {
			writer := client.WriteAPIBlocking("ops", bucket)
			round.Go(func() { load.Must(writer.WriteRecord(ctx, bucket+",host=a used=23.5")) })
		}
		round.Wait()
		return nil
	})
}
