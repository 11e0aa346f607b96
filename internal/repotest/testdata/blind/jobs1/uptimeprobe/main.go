// uptimeprobe checks the endpoints of a site on a schedule.
package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

type probe struct {
	url       string
	interval  time.Duration
	transport http.RoundTripper
	up, down  int
}

func (p *probe) once() bool {
	client := &http.Client{Transport: p.transport, Timeout: time.Second}
	resp, err := client.Get(p.url)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	io.Copy(io.Discard, resp.Body)
	return resp.StatusCode == http.StatusOK
}

func (p *probe) watch(ctx context.Context) {
	t := time.NewTicker(p.interval)
	defer t.Stop()
	for {
		if p.once() {
			p.up++
		} else {
			p.down++
		}
		select {
		case <-ctx.Done():
			return
		case <-t.C:
		}
	}
}

func main() {
	// An in-process stand-in for the remote site, on 127.0.0.1.
	site := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(3 * time.Millisecond)
		io.WriteString(w, "ok\n")
	}))
	defer site.Close()
	tr := site.Client().Transport.(*http.Transport).Clone()
	tr.MaxIdleConnsPerHost = 8
	defer tr.CloseIdleConnections()

	ctx, cancel := context.WithTimeout(context.Background(), 1500*time.Millisecond)
	defer cancel()
	var probes []*probe
	var wg sync.WaitGroup
	for i, path := range []string{"/", "/cart", "/search", "/account", "/help"} {
		p := &probe{url: site.URL + path, interval: time.Duration(30+7*i) * time.Millisecond, transport: tr}
		probes = append(probes, p)
		wg.Go(func() { p.watch(ctx) })
	}
	wg.Wait()
	var up, down int
	for _, p := range probes {
		up, down = up+p.up, down+p.down
	}
	fmt.Printf("endpoints=%d up=%d down=%d\n", len(probes), up, down)
}
