// catalogapi replays product look-ups through the shop's handler chain.
package main

import (
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"
)

var (
	fixed   = flag.Bool("fixed", false, "use the revised code")
	writers = sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
)

type encodedResponse struct {
	http.ResponseWriter
	body io.Writer
}

func (e encodedResponse) Write(p []byte) (int, error) { return e.body.Write(p) }

func withGzip(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var zw *gzip.Writer
		if *fixed {
			zw = writers.Get().(*gzip.Writer)
			zw.Reset(w)
			defer writers.Put(zw)
		} else {
			zw = gzip.NewWriter(w)
		}
		defer zw.Close()
		w.Header().Set("Content-Encoding", "gzip")
		next.ServeHTTP(encodedResponse{w, zw}, r)
	})
}

type product struct {
	SKU   string `json:"sku"`
	Name  string `json:"name"`
	Cents int    `json:"cents"`
}

type catalog map[string]*product

func (c catalog) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p, ok := c[r.URL.Path]
	if !ok {
		http.NotFound(w, r)
		return
	}
	json.NewEncoder(w).Encode(p)
}

func main() {
	flag.Parse()
	const products, clients, each = 20_000, 4, 950
	c := catalog{}
	for i := range products {
		c[fmt.Sprint("/p/", i)] = &product{fmt.Sprint("SKU-", i), fmt.Sprint("Garden chair ", i), 999 + i}
	}
	h := withGzip(c)

	var sent atomic.Int64
	var wg sync.WaitGroup
	start := time.Now()
	for cl := range clients {
		wg.Go(func() {
			for i := range each {
				req, _ := http.NewRequest(http.MethodGet, fmt.Sprint("/p/", (cl*each+i)%products), nil)
				rec := httptest.NewRecorder()
				h.ServeHTTP(rec, req)
				sent.Add(int64(rec.Body.Len()))
			}
		})
	}
	wg.Wait()
	fmt.Printf("requests=%d bytes=%d elapsed=%v\n", clients*each, sent.Load(), time.Since(start).Round(time.Millisecond))
}
