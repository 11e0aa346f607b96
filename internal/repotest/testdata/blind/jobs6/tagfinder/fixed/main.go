// Tagfinder lists the tags of a repository that point at a given digest.
package main

import (
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

func registry() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /tags/{page}", func(w http.ResponseWriter, r *http.Request) {
		for i := range 40 {
			fmt.Fprintf(w, "3.%s.%d\n", r.PathValue("page"), i)
		}
	})
	mux.HandleFunc("HEAD /manifests/{tag}", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(12 * time.Millisecond)
		w.Header().Set("Content-Digest", fmt.Sprint("sha256:", crc32.ChecksumIEEE([]byte(r.PathValue("tag")))%9))
	})
	return mux
}

type repository struct {
	hc   *http.Client
	base string
}

// tags calls fn with each page of tags.
func (r *repository) tags(fn func([]string) error) error {
	for page := range 3 {
		resp, err := r.hc.Get(fmt.Sprintf("%s/tags/%d", r.base, page))
		if err != nil {
			return err
		}
		body, err := io.ReadAll(resp.Body)
		resp.Body.Close()
		if err != nil {
			return err
		}
		if err := fn(strings.Fields(string(body))); err != nil {
			return err
		}
	}
	return nil
}

func (r *repository) resolve(tag string) (string, error) {
	resp, err := r.hc.Head(r.base + "/manifests/" + tag)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	return resp.Header.Get("Content-Digest"), nil
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(250 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d tags scanned", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	srv := httptest.NewServer(registry())
	defer srv.Close()
	repo := &repository{srv.Client(), srv.URL}
	var scanned atomic.Int64
	go reportProgress(ctx, &scanned)
	var matches atomic.Int64
	err := repo.tags(func(page []string) error {
		var g errgroup.Group
		g.SetLimit(10)
		for _, tag := range page {
			g.Go(func() error {
				digest, err := repo.resolve(tag)
				if err != nil {
					return err
				}
				if digest == "sha256:4" {
					matches.Add(1)
				}
				scanned.Add(1)
				return nil
			})
		}
		if err := g.Wait(); err != nil {
			return err
		}
		return ctx.Err()
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("tags", scanned.Load(), "matching", matches.Load())
}
