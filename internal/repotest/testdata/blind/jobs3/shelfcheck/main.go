// Shelfcheck asks a stock service about each item of many baskets.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/go-resty/resty/v2"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

type shop struct{ api *resty.Client }

func (s shop) inStock(sku int) bool {
	resp, err := s.api.R().Get("/sku/" + strconv.Itoa(sku))
	must(err)
	return len(resp.Body()) > 0
}

func (s shop) basket(first, n int) int64 {
	var wg sync.WaitGroup
	var have atomic.Int64
	for sku := first; sku < first+n; sku++ {
		wg.Go(func() {
			if s.inStock(sku) {
				have.Add(1)
			}
		})
	}
	wg.Wait()
	return have.Load()
}

func main() {
	flag.Parse()
	// A TLS server on 127.0.0.1 stands in for the stock service.
	srv := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, r.URL.Path)
	}))
	srv.Config.ErrorLog = log.New(io.Discard, "", 0)
	srv.StartTLS()
	defer srv.Close()
	trust := srv.Client().Transport.(*http.Transport).TLSClientConfig
	api := resty.New().SetBaseURL(srv.URL).SetTLSClientConfig(trust)
	if *fixed {
		api.SetTransport(&http.Transport{TLSClientConfig: trust, MaxIdleConnsPerHost: 64})
	}
	s := shop{api}
	var have int64
	for b := range 120 {
		have += s.basket(b*12, 12)
	}
	fmt.Printf("instock=%d\n", have)
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
