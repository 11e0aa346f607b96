// Supportbundle gathers container logs from a node agent into one archive.
package main

import (
	"archive/tar"
	"bytes"
	"context"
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

type entry struct {
	name string
	data []byte
}

func agent(w http.ResponseWriter, r *http.Request) {
	time.Sleep(time.Duration(16+len(r.URL.Path)%5*2) * time.Millisecond)
	for i := range 40 {
		fmt.Fprintf(w, "%s line %d\n", r.URL.Path, i)
	}
}

func fetch(ctx context.Context, url string) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	return io.ReadAll(resp.Body)
}

func collect(ctx context.Context, base string, out chan<- entry) error {
	g, ctx := errgroup.WithContext(ctx)
	sem := semaphore.NewWeighted(24)
	for c := range 48 {
		for _, what := range []string{"logs", "inspect", "top"} {
			name := fmt.Sprintf("c%02d/%s", c, what)
			g.Go(func() error {
				if err := sem.Acquire(ctx, 1); err != nil {
					return err
				}
				defer sem.Release(1)
				data, err := fetch(ctx, base+"/"+name)
				if err != nil {
					return err
				}
				out <- entry{name, data}
				return nil
			})
		}
	}
	return g.Wait()
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(400 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d files archived", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	srv := httptest.NewServer(http.HandlerFunc(agent))
	defer srv.Close()
	var files atomic.Int64
	go reportProgress(ctx, &files)
	entries := make(chan entry)
	go func() {
		defer close(entries)
		if err := collect(ctx, srv.URL, entries); err != nil {
			log.Fatal(err)
		}
	}()
	var buf bytes.Buffer
	tw := tar.NewWriter(&buf)
	for e := range entries {
		if err := tw.WriteHeader(&tar.Header{Name: e.name, Mode: 0o644, Size: int64(len(e.data))}); err != nil {
			log.Fatal(err)
		}
		_, err := tw.Write(e.data)
		if err != nil {
			log.Fatal(err)
		}
		files.Add(1)
	}
	if err := tw.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("files", files.Load(), "bytes", buf.Len())
}
