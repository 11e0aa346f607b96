// Tenantsync reads each tenant's quota from a control plane with that tenant's token.
package main

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+b.token)
	return b.next.RoundTrip(r)
}

type clientFactory struct {
	roots  *x509.CertPool
	once   sync.Once
	common *http.Transport
}

func (f *clientFactory) transport() *http.Transport {
	return &http.Transport{TLSClientConfig: &tls.Config{RootCAs: f.roots}, MaxIdleConnsPerHost: 8}
}

func (f *clientFactory) forTenant(token string) (*http.Client, func()) {
	if *fixed {
		f.once.Do(func() { f.common = f.transport() })
		return &http.Client{Transport: bearer{token, f.common}}, func() {}
	}
	t := f.transport()
	return &http.Client{Transport: bearer{token, t}}, t.CloseIdleConnections
}

func quota(f *clientFactory, base string, tenant int) (int64, error) {
	client, done := f.forTenant(fmt.Sprintf("tenant-%d", tenant))
	defer done()
	resp, err := client.Get(base + "/quota")
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	var q struct{ Cores int64 }
	err = json.NewDecoder(resp.Body).Decode(&q)
	return q.Cores, err
}

func main() {
	flag.Parse()
	// Stand-in for the control plane, in this process on 127.0.0.1.
	api := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"Cores":%d}`, len(r.Header.Get("Authorization")))
	}))
	defer api.Close()
	factory := &clientFactory{roots: x509.NewCertPool()}
	factory.roots.AddCert(api.Certificate())

	const tenants, workers = 1100, 4
	var cores atomic.Int64
	var wg sync.WaitGroup
	start := time.Now()
	for w := range workers {
		wg.Go(func() {
			for t := w; t < tenants; t += workers {
				n, err := quota(factory, api.URL, t)
				if err != nil {
					log.Fatal(err)
				}
				cores.Add(n)
			}
		})
	}
	wg.Wait()
	fmt.Printf("tenants=%d cores=%d elapsed=%v\n", tenants, cores.Load(), time.Since(start))
}
