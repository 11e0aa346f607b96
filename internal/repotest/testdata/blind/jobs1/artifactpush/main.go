// artifactpush sends the outputs of a build to a content-addressed store.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

const largeBlob = 64 << 10

type options struct {
	SmallUploads int64
	LargeUploads int64
}

type uploader struct {
	base         string
	client       *http.Client
	small, large *semaphore.Weighted
	sent         atomic.Int64
}

func newUploader(base string, o options) *uploader {
	return &uploader{
		base:   base,
		client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 64}},
		small:  semaphore.NewWeighted(o.SmallUploads),
		large:  semaphore.NewWeighted(o.LargeUploads),
	}
}

func (u *uploader) put(ctx context.Context, blob []byte) error {
	url := fmt.Sprintf("%s/cas/%x", u.base, sha256.Sum256(blob))
	sem := u.small
	if len(blob) >= largeBlob {
		sem = u.large
	}
	if err := sem.Acquire(ctx, 1); err != nil {
		return err
	}
	defer sem.Release(1)

	req, err := http.NewRequestWithContext(ctx, http.MethodPut, url, bytes.NewReader(blob))
	if err != nil {
		return err
	}
	resp, err := u.client.Do(req)
	if err != nil {
		return err
	}
	u.sent.Add(int64(len(blob)))
	return resp.Body.Close()
}

func main() {
	fixed := flag.Bool("fixed", false, "use the revised code")
	flag.Parse()

	// An in-process stand-in for the remote store, on 127.0.0.1.
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n, _ := io.Copy(io.Discard, r.Body)
		time.Sleep(5*time.Millisecond + time.Duration(n)*300)
		w.WriteHeader(http.StatusCreated)
	}))
	defer store.Close()

	opts := options{SmallUploads: 32, LargeUploads: 1}
	if *fixed {
		opts.LargeUploads = 6
	}
	u := newUploader(store.URL, opts)

	start := time.Now()
	g, ctx := errgroup.WithContext(context.Background())
	for i := range 54 {
		size := 2 << 10
		if i%3 != 0 {
			size = 120 << 10
		}
		blob := bytes.Repeat([]byte{byte(i)}, size)
		g.Go(func() error { return u.put(ctx, blob) })
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("bytes=%d elapsed=%v\n", u.sent.Load(), time.Since(start).Round(time.Millisecond))
}
