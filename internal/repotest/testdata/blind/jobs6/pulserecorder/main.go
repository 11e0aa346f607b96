// Pulserecorder stores triggered detector pulses, one file for each channel.
package main

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

type record struct {
	row, stamp int64
	samples    []uint16
}

type recordWriter struct {
	out io.Writer
}

func (w recordWriter) write(r record) error {
	for _, field := range []any{r.row, r.stamp, r.samples} {
		if err := binary.Write(w.out, binary.LittleEndian, field); err != nil {
			return err
		}
	}
	return nil
}

func trigger(channel int, out chan<- []record) {
	defer close(out)
	for block := range 900 {
		recs := make([]record, 500)
		for i := range recs {
			row := int64(block*500 + i)
			recs[i] = record{row, row * 640, []uint16{uint16(channel), uint16(i), uint16(block), 7}}
		}
		out <- recs
	}
}

func store(path string, in <-chan []record, n *atomic.Int64) error {
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	defer f.Close()
	w := recordWriter{out: f}
	for recs := range in {
		for _, r := range recs {
			if err := w.write(r); err != nil {
				return err
			}
		}
		n.Add(int64(len(recs)))
	}
	return nil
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
			log.Printf("%d pulses saved", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	dir, err := os.MkdirTemp("", "pulses")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	var saved atomic.Int64
	go reportProgress(ctx, &saved)
	paths := []string{filepath.Join(dir, "a.ljh"), filepath.Join(dir, "b.ljh"), filepath.Join(dir, "c.ljh")}
	var g errgroup.Group
	for c, path := range paths {
		blocks := make(chan []record, 4)
		go trigger(c, blocks)
		g.Go(func() error { return store(path, blocks, &saved) })
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	var sum uint32
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			log.Fatal(err)
		}
		sum = crc32.Update(sum, crc32.IEEETable, data)
	}
	fmt.Println("pulses", saved.Load(), "crc", sum)
}
