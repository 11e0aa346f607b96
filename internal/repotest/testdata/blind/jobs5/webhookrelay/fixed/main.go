// Webhookrelay forwards queued events to a customer's endpoint.
package main

import (
	"crypto/tls"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"

	"github.com/hashicorp/go-retryablehttp"
)

type Endpoint struct {
	URL string
	TLS *tls.Config
}

func (e Endpoint) client() *retryablehttp.Client {
	c := retryablehttp.NewClient()
	c.Logger = nil
	c.RetryMax = 3
	c.HTTPClient.Transport = &http.Transport{TLSClientConfig: e.TLS}
	return c
}

type Relay struct {
	endpoint Endpoint
	client   *retryablehttp.Client
}

func NewRelay(e Endpoint) *Relay {
	return &Relay{endpoint: e, client: e.client()}
}

func (r *Relay) Deliver(payload []byte) (int64, error) {
	resp, err := r.client.Post(r.endpoint.URL, "application/json", payload)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	ack, err := io.ReadAll(resp.Body)
	if err != nil {
		return 0, err
	}
	return strconv.ParseInt(string(ack), 10, 64)
}

func acknowledge(w http.ResponseWriter, r *http.Request) {
	h := crc32.NewIEEE()
	if _, err := io.Copy(h, r.Body); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	fmt.Fprint(w, h.Sum32())
}

func main() {
	srv := httptest.NewTLSServer(http.HandlerFunc(acknowledge))
	defer srv.Close()
	relay := NewRelay(Endpoint{srv.URL, srv.Client().Transport.(*http.Transport).TLSClientConfig})

	var acks int64
	for i := range 650 {
		ack, err := relay.Deliver(fmt.Appendf(nil, `{"type":"paid","seq":%d}`, i))
		if err != nil {
			log.Fatal(err)
		}
		acks += ack
	}
	fmt.Println("acks:", acks)
}
