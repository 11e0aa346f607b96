// Flowtally totals the bytes that each port saw in a flow capture.
package main

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"time"
)

var errStalled = errors.New("exporter went quiet")

type Flow struct {
	Port  uint8
	Bytes uint32
}

type Collector struct {
	Quiet  time.Duration
	totals [256]uint64
}

// Consume reads until the stream ends or goes quiet.
func (c *Collector) Consume(flows <-chan Flow) error {
	tick := time.NewTicker(c.Quiet)
	defer tick.Stop()
	active := false
	for {
		select {
		case f, ok := <-flows:
			if !ok {
				return nil
			}
			c.totals[f.Port] += uint64(f.Bytes)
			active = true
		case <-tick.C:
			if !active {
				return errStalled
			}
			active = false
		}
	}
}

func (c *Collector) Busiest() (port int, total uint64) {
	for p, n := range c.totals {
		if n > total {
			port, total = p, n
		}
	}
	return port, total
}

func replay(n int) <-chan Flow {
	out := make(chan Flow, 4096)
	go func() {
		defer close(out)
		rng := rand.New(rand.NewPCG(4, 9))
		for range n {
			v := rng.Uint32()
			out <- Flow{uint8(v), 40 + v>>8%1460}
		}
	}()
	return out
}

func main() {
	c := Collector{Quiet: 30 * time.Second}
	if err := c.Consume(replay(3_500_000)); err != nil {
		log.Fatal(err)
	}
	port, total := c.Busiest()
	fmt.Println("port", port, "bytes", total)
}
