// Mqttsessions keeps the client table of a broker while devices join and an operator lists them.
package main

import (
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

type client struct{ id, listener string }

type clients struct {
	sync.RWMutex
	byID map[string]client
}

func (c *clients) Add(cl client) {
	c.Lock()
	defer c.Unlock()
	c.byID[cl.id] = cl
}

func (c *clients) Len() int {
	c.RLock()
	defer c.RUnlock()
	return len(c.byID)
}

// Share reports the fraction of clients that came in through a listener.
func (c *clients) Share(listener string) float64 {
	c.RLock()
	defer c.RUnlock()
	n := 0
	for _, cl := range c.byID {
		if cl.listener == listener {
			n++
		}
	}
	if *fixed {
		return float64(n) / float64(len(c.byID))
	}
	return float64(n) / float64(c.Len())
}

func every(ctx context.Context, d time.Duration, times int, fn func(int)) {
	t := time.NewTicker(d)
	defer t.Stop()
	for i := range times {
		select {
		case <-t.C:
			fn(i)
		case <-ctx.Done():
			return
		}
	}
}

func main() {
	flag.Parse()
	table := &clients{byID: map[string]client{}}
	for i := range 60000 {
		id := fmt.Sprint("meter-", i)
		table.Add(client{id, []string{"tcp", "ws"}[i%2]})
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()

	start := time.Now()
	var joined, reports, retained atomic.Int64
	var wg sync.WaitGroup
	for l, name := range []string{"tcp", "ws", "tls"} {
		wg.Go(func() {
			every(ctx, time.Duration(3+l)*time.Millisecond, 120, func(i int) {
				table.Add(client{fmt.Sprint(name, "-sensor-", i), name})
				joined.Add(1)
			})
		})
	}
	wg.Go(func() {
		every(ctx, 17*time.Millisecond, 35, func(int) {
			if table.Share("ws") > 0 {
				reports.Add(1)
			}
		})
	})
	go every(ctx, 10*time.Millisecond, 1000, func(i int) {
		sum := sha256.Sum256(fmt.Append(nil, "$SYS/uptime ", i))
		retained.Add(int64(len(sum)))
	})

	go func() {
		wg.Wait()
		cancel()
	}()
	<-ctx.Done()
	fmt.Printf("joined=%d reports=%d retained_bytes=%d elapsed=%v\n", joined.Load(), reports.Load(), retained.Load(), time.Since(start))
}
