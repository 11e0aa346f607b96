// Mediaupload copies catalogued media to an object store in parts.
package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

type asset struct {
	key  string
	tags []string
}

func loadCatalog() []*asset {
	catalog := make([]*asset, 120_000)
	for i := range catalog {
		catalog[i] = &asset{"media/" + strconv.Itoa(i), []string{"album" + strconv.Itoa(i%90)}}
	}
	return catalog
}

type uploader struct {
	hc   *http.Client
	base string
}

func (u *uploader) putObject(ctx context.Context, key string, src io.Reader) error {
	part := make([]byte, 32<<10)
	for num := 1; ; num++ {
		n, err := io.ReadFull(src, part)
		if err == io.EOF {
			return nil
		} else if err != nil && err != io.ErrUnexpectedEOF {
			return err
		}
		url := fmt.Sprintf("%s/%s?part=%d", u.base, key, num)
		req, err := http.NewRequestWithContext(ctx, http.MethodPut, url, bytes.NewReader(part[:n]))
		if err != nil {
			return err
		}
		resp, err := u.hc.Do(req)
		if err != nil {
			return err
		}
		resp.Body.Close()
	}
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(500 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d objects uploaded", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	var received atomic.Int64
	srv := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		n, _ := io.Copy(io.Discard, r.Body)
		received.Add(n)
	}))
	defer srv.Close()
	catalog := loadCatalog()
	u := &uploader{srv.Client(), srv.URL}
	var uploaded atomic.Int64
	go reportProgress(ctx, &uploaded)
	var g errgroup.Group
	g.SetLimit(2)
	for i := 0; i < len(catalog); i += 500 {
		a := catalog[i]
		g.Go(func() error {
			defer uploaded.Add(1)
			return u.putObject(ctx, a.key, strings.NewReader(strings.Repeat(a.tags[0], 8000)))
		})
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("objects", uploaded.Load(), "of", len(catalog), "bytes", received.Load())
}
