// Snapshotverify checks the files of actor snapshots before they are restored.
package main

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

func snapshot() []byte {
	var buf bytes.Buffer
	tw := tar.NewWriter(&buf)
	for i := range 1500 {
		body := fmt.Appendf(nil, "state=%d\nepoch=%d\n", i*31, i%9)
		if err := tw.WriteHeader(&tar.Header{Name: fmt.Sprintf("state/%04d", i), Mode: 0o600, Size: int64(len(body))}); err != nil {
			log.Fatal(err)
		}
		_, err := tw.Write(body)
		if err != nil {
			log.Fatal(err)
		}
	}
	if err := tw.Close(); err != nil {
		log.Fatal(err)
	}
	return buf.Bytes()
}

func verify(archive []byte) (uint32, error) {
	tr := tar.NewReader(bytes.NewReader(archive))
	h := crc32.NewIEEE()
	buf := make([]byte, 32<<10)
	for {
		_, err := tr.Next()
		if err == io.EOF {
			return h.Sum32(), nil
		}
		if err != nil {
			return 0, err
		}
		if _, err := io.CopyBuffer(h, tr, buf); err != nil {
			return 0, err
		}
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
			log.Printf("%d snapshots checked", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	archive := snapshot()
	var checked atomic.Int64
	go reportProgress(ctx, &checked)
	var sum atomic.Uint32
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(2)
	for range 190 {
		g.Go(func() error {
			crc, err := verify(archive)
			if err != nil {
				return err
			}
			sum.Add(crc)
			checked.Add(1)
			return ctx.Err()
		})
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("snapshots", checked.Load(), "sum", sum.Load())
}
