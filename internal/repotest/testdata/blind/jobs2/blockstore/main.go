// Blockstore saves incoming blocks as files on a network volume.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime/pprof"
	"sync"
	"syscall"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

// volume is a stand-in for a network volume, in this process: it commits one
// file every 3 ms, and the caller stays in the kernel until its turn is over.
type volume struct {
	mu   sync.Mutex
	free time.Time
}

func (v *volume) fsync(*os.File) {
	v.mu.Lock()
	if now := time.Now(); v.free.Before(now) {
		v.free = now
	}
	v.free = v.free.Add(3 * time.Millisecond)
	until := v.free
	v.mu.Unlock()
	for d := time.Until(until); d > 0; d = time.Until(until) {
		ts := syscall.NsecToTimespec(int64(d))
		syscall.Nanosleep(&ts, nil)
	}
}

type store struct {
	dir   string
	vol   volume
	slots chan struct{}
}

func (s *store) put(block []byte) error {
	f, err := os.Create(filepath.Join(s.dir, fmt.Sprintf("%x.data", sha256.Sum256(block))))
	if err != nil {
		return err
	}
	defer f.Close()
	if _, err := f.Write(block); err != nil {
		return err
	}
	if *fixed {
		s.slots <- struct{}{}
		defer func() { <-s.slots }()
	}
	s.vol.fsync(f)
	return nil
}

func (s *store) putMany(blocks [][]byte) error {
	errs := make(chan error, len(blocks))
	for _, b := range blocks {
		go func() { errs <- s.put(b) }()
	}
	var first error
	for range blocks {
		if err := <-errs; first == nil {
			first = err
		}
	}
	return first
}

func main() {
	flag.Parse()
	dir, err := os.MkdirTemp("", "blocks")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	var blocks [][]byte
	for i := range 450 {
		blocks = append(blocks, bytes.Repeat(fmt.Append(nil, "block ", i), 100))
	}
	start := time.Now()
	s := &store{dir: dir, slots: make(chan struct{}, 8)}
	if err := s.putMany(blocks); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("blocks=%d threads=%d elapsed=%v\n", len(blocks), pprof.Lookup("threadcreate").Count(), time.Since(start))
}
