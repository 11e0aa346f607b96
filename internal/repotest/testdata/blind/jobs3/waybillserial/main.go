// Waybillserial numbers waybills and computes their check codes.
package main

import (
	"flag"
	"fmt"
	"sync/atomic"
	"time"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

type issuer interface{ Next() uint64 }

type office struct {
	asks    chan struct{}
	answers chan uint64
}

func openOffice() office {
	o := office{make(chan struct{}), make(chan uint64)}
	go func() {
		var n uint64
		for range o.asks {
			n++
			o.answers <- n
		}
	}()
	return o
}

func (o office) Next() uint64 {
	o.asks <- struct{}{}
	return <-o.answers
}

type stamp struct{ n atomic.Uint64 }

func (s *stamp) Next() uint64 { return s.n.Add(1) }

// checkCode stands for the arithmetic done on one item; its cost grows with n.
func checkCode(seed uint64, n int) uint64 {
	x := seed | 1
	for range n {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

func main() {
	flag.Parse()
	var serials issuer = new(stamp)
	if !*fixed {
		serials = openOffice()
	}
	var printed, shown atomic.Int64
	go func() {
		for range time.Tick(200 * time.Millisecond) {
			shown.Store(printed.Load())
		}
	}()
	var sum uint64
	for range 1_300_000 {
		sum += checkCode(serials.Next(), 170)
		printed.Add(1)
	}
	fmt.Printf("printed=%d sum=%x\n", printed.Load(), sum)
}
