// scoreboard renders each change of a live match for all of its viewers.
package main

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"sync"
	"time"
)

type state struct {
	version, home, away int
	final               bool
}

type Match struct {
	mu      sync.Mutex
	changed sync.Cond
	now     state
}

func (m *Match) Publish(s state) {
	m.mu.Lock()
	m.now = s
	m.mu.Unlock()
	m.changed.Broadcast()
}

// After returns the first state that is newer than the given version.
func (m *Match) After(version int) state {
	m.mu.Lock()
	defer m.mu.Unlock()
	for m.now.version <= version {
		m.changed.Wait()
	}
	return m.now
}

type viewer struct {
	id, frames int
	etag       uint32
}

func (v *viewer) follow(m *Match) {
	var page bytes.Buffer
	for s := (state{}); !s.final; {
		s = m.After(s.version)
		page.Reset()
		for row := range 300 {
			fmt.Fprintf(&page, "<tr id=%d-%d><td>%d</td><td>%d</td></tr>", v.id, row, s.home, s.away)
		}
		v.etag = crc32.ChecksumIEEE(page.Bytes())
		v.frames++
	}
}

func main() {
	m := &Match{}
	m.changed.L = &m.mu
	viewers := make([]viewer, 24)
	var wg sync.WaitGroup
	for i := range viewers {
		viewers[i].id = i
		wg.Go(func() { viewers[i].follow(m) })
	}

	const updates = 36
	clock := time.NewTicker(40 * time.Millisecond)
	defer clock.Stop()
	for n := 1; n <= updates; n++ {
		<-clock.C
		m.Publish(state{version: n, home: n * 2 / 3, away: n / 2, final: n == updates})
	}
	wg.Wait()
	frames := 0
	for _, v := range viewers {
		frames += v.frames
	}
	fmt.Printf("viewers=%d updates=%d frames=%d\n", len(viewers), updates, frames)
}
