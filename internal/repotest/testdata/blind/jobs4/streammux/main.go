// Streammux hands out send credit to the streams of one connection.
package main

import (
	"flag"
	"fmt"
	"hash/crc32"
	"sync"
	"sync/atomic"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

type stream struct {
	credit int
	ready  *sync.Cond
}

type session struct {
	mu      sync.Mutex
	streams []*stream
	closed  bool
}

func newSession(n int) *session {
	s := &session{}
	changed := sync.NewCond(&s.mu)
	for range n {
		st := &stream{ready: changed}
		if *fixed {
			st.ready = sync.NewCond(&s.mu)
		}
		s.streams = append(s.streams, st)
	}
	return s
}

// acquire takes one frame's worth of credit for stream id.
func (s *session) acquire(id int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	st := s.streams[id]
	for st.credit == 0 && !s.closed {
		st.ready.Wait()
	}
	if st.credit == 0 {
		return false
	}
	st.credit--
	return true
}

func (s *session) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	for _, st := range s.streams {
		st.ready.Broadcast()
	}
}

// windowUpdate applies a grant from the peer.
func (s *session) windowUpdate(id int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	st := s.streams[id]
	st.credit++
	st.ready.Broadcast()
}

func main() {
	flag.Parse()
	const streams, frames = 1500, 1400
	s := newSession(streams)
	var sum atomic.Uint64
	var wg sync.WaitGroup
	for id := range streams {
		wg.Go(func() {
			frame := fmt.Appendf(nil, "stream %d payload", id)
			for s.acquire(id) {
				sum.Add(uint64(crc32.ChecksumIEEE(frame)))
			}
		})
	}

	// The peer grants credit as it consumes data.
	for i := range frames {
		time.Sleep(time.Millisecond)
		s.windowUpdate(i * 7 % streams)
	}
	s.close()
	wg.Wait()
	fmt.Println("checksum", sum.Load())
}
