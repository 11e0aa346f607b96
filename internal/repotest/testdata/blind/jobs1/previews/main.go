// previews fetches documents from a storage gateway to build their previews.
package main

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code")

type source struct {
	gateway string
	roots   *x509.CertPool
	shared  *http.Client
}

func (s *source) httpClient() *http.Client {
	return &http.Client{
		Timeout: 10 * time.Second,
		Transport: &http.Transport{
			TLSClientConfig:     &tls.Config{RootCAs: s.roots, MinVersion: tls.VersionTLS12},
			MaxIdleConnsPerHost: 8,
		},
	}
}

func (s *source) Get(id int) ([]byte, error) {
	client := s.shared
	if !*fixed {
		client = s.httpClient()
		defer client.CloseIdleConnections()
	}
	resp, err := client.Get(fmt.Sprintf("%s/data/%d", s.gateway, id))
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(resp.Body)
}

func preview(doc []byte) []byte {
	first, _, _ := bytes.Cut(doc, []byte("\n"))
	return bytes.ToUpper(first)
}

func main() {
	flag.Parse()
	// An in-process stand-in for the remote gateway, on 127.0.0.1.
	text := bytes.Repeat([]byte("minutes of the planning meeting\n"), 40)
	gw := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Write(text)
	}))
	defer gw.Close()

	src := &source{gateway: gw.URL, roots: x509.NewCertPool()}
	src.roots.AddCert(gw.Certificate())
	src.shared = src.httpClient()

	const workers, each = 4, 250
	var total atomic.Int64
	var wg sync.WaitGroup
	start := time.Now()
	for w := range workers {
		wg.Go(func() {
			for i := range each {
				doc, err := src.Get(w*each + i)
				if err != nil {
					log.Fatal(err)
				}
				total.Add(int64(len(preview(doc))))
			}
		})
	}
	wg.Wait()
	fmt.Printf("previews=%d bytes=%d elapsed=%v\n", workers*each, total.Load(), time.Since(start).Round(time.Millisecond))
}
