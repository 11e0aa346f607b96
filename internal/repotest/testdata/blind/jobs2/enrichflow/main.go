// Enrichflow runs order events through a chain of processors.
package main

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

type processor func([]byte) ([]byte, error)

func addRegion(regions []string) processor {
	return func(msg []byte) ([]byte, error) {
		var o struct {
			ID     int    `json:"id"`
			Store  int    `json:"store"`
			Region string `json:"region"`
		}
		if err := json.Unmarshal(msg, &o); err != nil {
			return nil, err
		}
		o.Region = regions[o.Store%len(regions)]
		return json.Marshal(o)
	}
}

func compress() processor {
	writers := sync.Pool{New: func() any { return gzip.NewWriter(nil) }}
	return func(msg []byte) ([]byte, error) {
		var buf bytes.Buffer
		var zw *gzip.Writer
		if *fixed {
			zw = writers.Get().(*gzip.Writer)
			defer writers.Put(zw)
			zw.Reset(&buf)
		} else {
			zw = gzip.NewWriter(&buf)
		}
		if _, err := zw.Write(msg); err != nil {
			return nil, err
		}
		err := zw.Close()
		return buf.Bytes(), err
	}
}

func main() {
	flag.Parse()
	chain := []processor{addRegion([]string{"north", "south", "east", "west"}), compress()}
	const events, threads = 7000, 2
	var size atomic.Int64
	var g errgroup.Group
	start := time.Now()
	for t := range threads {
		g.Go(func() (err error) {
			for id := t; id < events; id += threads {
				msg := fmt.Appendf(nil, `{"id":%d,"store":%d}`, id, id%83)
				for _, p := range chain {
					if msg, err = p(msg); err != nil {
						return err
					}
				}
				size.Add(int64(len(msg)))
			}
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("events=%d bytes=%d elapsed=%v\n", events, size.Load(), time.Since(start))
}
