// Politecrawl fetches a site's pages within its published request rate.
package main

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"
)

const (
	requestsPerSecond = 50 // from the site's terms of use
	pages             = 75
)

type limited struct {
	limiter *rate.Limiter
	next    http.RoundTripper
}

func (l limited) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := l.limiter.Wait(r.Context()); err != nil {
		return nil, err
	}
	return l.next.RoundTrip(r)
}

func words(c *http.Client, url string) (int, error) {
	resp, err := c.Get(url)
	if err != nil {
		return 0, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return len(bytes.Fields(body)), err
}

func main() {
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(4 * time.Millisecond)
		io.WriteString(w, strings.Repeat("lorem ipsum ", 40*len(r.URL.Path)))
	}))
	defer site.Close()
	client := &http.Client{Transport: limited{rate.NewLimiter(requestsPerSecond, 1), site.Client().Transport}}

	var total atomic.Int64
	var g errgroup.Group
	g.SetLimit(4)
	for p := range pages {
		g.Go(func() error {
			n, err := words(client, fmt.Sprintf("%s/page/%d", site.URL, p))
			total.Add(int64(n))
			return err
		})
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("words:", total.Load())
}
