// Advisorymirror downloads a vendor's security advisories.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

var (
	jobs    = flag.Int("j", 2, "parallel downloads")
	count   = flag.Int("n", 180, "advisories to mirror")
	timeout = flag.Duration("timeout", 30*time.Second, "overall deadline")
)

func mapAll[T, R any](ctx context.Context, n int, in []T, fn func(context.Context, T) (R, error)) ([]R, error) {
	out := make([]R, len(in))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(n)
	for i, v := range in {
		g.Go(func() (err error) {
			out[i], err = fn(ctx, v)
			return err
		})
	}
	return out, g.Wait()
}

type feed struct {
	base   string
	client *http.Client
}

func (f feed) fetch(ctx context.Context, id string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, f.base+"/"+id, nil)
	if err != nil {
		return nil, err
	}
	resp, err := f.client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(resp.Body)
}

func main() {
	flag.Parse()
	vendor := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(15 * time.Millisecond)
		io.WriteString(w, strings.Repeat(r.URL.Path, 80))
	}))
	defer vendor.Close()
	ctx, cancel := context.WithTimeout(context.Background(), *timeout)
	defer cancel()

	var ids []string
	for i := range *count {
		ids = append(ids, fmt.Sprintf("SA-2026-%04d", i))
	}
	f := feed{vendor.URL, &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}}}
	docs, err := mapAll(ctx, *jobs, ids, f.fetch)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d advisories, crc %08x\n", len(docs), crc32.ChecksumIEEE(bytes.Join(docs, nil)))
}
