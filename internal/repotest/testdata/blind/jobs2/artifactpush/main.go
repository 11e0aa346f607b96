// Artifactpush sends the outputs of a build to a content-addressed store.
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

var fixed = flag.Bool("fixed", false, "use the revised code path")

const largeBlob = 16 << 10

type casClient struct {
	base  string
	http  *http.Client
	large *semaphore.Weighted
	sent  atomic.Int64
}

func newCASClient(base string) *casClient {
	streams := int64(2)
	if *fixed {
		streams = 16
	}
	return &casClient{
		base:  base,
		http:  &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 256}},
		large: semaphore.NewWeighted(streams),
	}
}

func (c *casClient) put(ctx context.Context, blob []byte) error {
	url := fmt.Sprintf("%s/cas/%x", c.base, sha256.Sum256(blob))
	if len(blob) >= largeBlob {
		if err := c.large.Acquire(ctx, 1); err != nil {
			return err
		}
		defer c.large.Release(1)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPut, url, bytes.NewReader(blob))
	if err != nil {
		return err
	}
	resp, err := c.http.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusCreated {
		return fmt.Errorf("put: %s", resp.Status)
	}
	c.sent.Add(int64(len(blob)))
	return nil
}

func main() {
	flag.Parse()
	// Stand-in for the remote store, in this process on 127.0.0.1.
	store := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n, _ := io.Copy(io.Discard, r.Body)
		time.Sleep(8*time.Millisecond + time.Duration(n)*600*time.Nanosecond)
		w.WriteHeader(http.StatusCreated)
	}))
	defer store.Close()

	var outputs [][]byte
	for i := range 110 {
		size := 24<<10 + i%7*3000
		if i%9 == 0 {
			size = 900
		}
		outputs = append(outputs, bytes.Repeat([]byte{byte(i)}, size))
	}

	start := time.Now()
	client := newCASClient(store.URL)
	g, ctx := errgroup.WithContext(context.Background())
	for _, blob := range outputs {
		g.Go(func() error { return client.put(ctx, blob) })
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("blobs=%d bytes=%d elapsed=%v\n", len(outputs), client.sent.Load(), time.Since(start))
}
