// blockstore stages the blocks of one file after another in a durable page file.
package main

import (
	"bytes"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime/pprof"
	"time"

	"golang.org/x/sync/errgroup"
)

type Store struct {
	data  *os.File
	slots chan struct{}
}

// Put returns once the block is on disk.
func (s *Store) Put(page int, block []byte) error {
	if s.slots != nil {
		s.slots <- struct{}{}
		defer func() { <-s.slots }()
	}
	if _, err := s.data.WriteAt(block, int64(page*len(block))); err != nil {
		return err
	}
	return s.data.Sync()
}

func (s *Store) AddFile(file, blocks int) error {
	var g errgroup.Group
	for b := range blocks {
		g.Go(func() error {
			return s.Put(b, bytes.Repeat([]byte{byte(file + b)}, 4096))
		})
	}
	return g.Wait()
}

func main() {
	fixed := flag.Bool("fixed", false, "use the revised code")
	flag.Parse()
	data, err := os.CreateTemp("", "blocks")
	if err != nil {
		log.Fatal(err)
	}
	defer os.Remove(data.Name())
	defer data.Close()
	s := &Store{data: data}
	if *fixed {
		s.slots = make(chan struct{}, 16)
	}

	// The import runs for one time slice.
	const blocks = 400
	start := time.Now()
	files := 0
	for ; time.Since(start) < 1200*time.Millisecond; files++ {
		if err := s.AddFile(files, blocks); err != nil {
			log.Print(err)
			return
		}
	}
	fmt.Printf("blocks=%d threads=%d elapsed=%v\n", files*blocks,
		pprof.Lookup("threadcreate").Count(), time.Since(start).Round(time.Millisecond))
}
