// Arenatick runs a match at 60 ticks a second and sends each player every snapshot.
package main

import (
	"encoding/binary"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/golang/snappy"
)

type match struct {
	mu        sync.Mutex
	published *sync.Cond
	tick      int
	snapshot  []byte
	over      bool
}

func (m *match) publish(snapshot []byte, over bool) {
	m.mu.Lock()
	m.tick++
	m.snapshot, m.over = snapshot, over
	m.mu.Unlock()
	m.published.Broadcast()
}

func (m *match) after(tick int) (int, []byte, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for m.tick == tick {
		m.published.Wait()
	}
	return m.tick, m.snapshot, m.over
}

func (m *match) session(player int, sent *atomic.Int64) {
	var view, packet []byte
	for tick, over := 0, false; !over; {
		var snapshot []byte
		tick, snapshot, over = m.after(tick)
		view = view[:0]
		for i := 0; i < len(snapshot); i += 4 {
			if (i/4+player)%5 != 0 {
				view = append(view, snapshot[i:i+4]...)
			}
		}
		packet = snappy.Encode(packet[:cap(packet)], view)
		sent.Add(int64(len(packet)))
	}
}

func simulate(tick int) []byte {
	state := make([]byte, 0, 4*4000)
	for unit := range 4000 {
		sin, cos := math.Sincos(float64(tick)/40 + float64(unit%300))
		state = binary.LittleEndian.AppendUint16(state, uint16(500+400*sin))
		state = binary.LittleEndian.AppendUint16(state, uint16(500+400*cos))
	}
	return state
}

func main() {
	m := &match{}
	m.published = sync.NewCond(&m.mu)
	var sent atomic.Int64
	var players sync.WaitGroup
	for p := range 32 {
		players.Go(func() { m.session(p, &sent) })
	}
	const ticks = 90
	clock := time.NewTicker(time.Second / 60)
	defer clock.Stop()
	start := time.Now()
	for t := 1; t <= ticks; t++ {
		<-clock.C
		m.publish(simulate(t), t == ticks)
	}
	players.Wait()
	fmt.Printf("ticks=%d bytes=%d elapsed=%v\n", ticks, sent.Load(), time.Since(start))
}
