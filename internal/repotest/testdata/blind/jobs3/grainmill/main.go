// Grainmill denoises and then grades film frames.
package main

import (
	"fmt"
)

type frame struct {
	index int
	state uint64
}

type step interface{ Apply(frame) frame }

type denoise struct{ passes int }

func (d denoise) Apply(f frame) frame {
	f.state = convolve(f.state, d.passes)
	return f
}

type grade struct{ passes int }

func (g grade) Apply(f frame) frame {
	f.state = convolve(f.state+uint64(f.index), g.passes)
	return f
}

// convolve stands for the arithmetic done on one item; its cost grows with n.
func convolve(seed uint64, n int) uint64 {
	x := seed | 1
	for range n {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

func attach(in <-chan frame, s step) <-chan frame {
	out := make(chan frame, 16)
	go func() {
		defer close(out)
		for f := range in {
			out <- s.Apply(f)
		}
	}()
	return out
}

func main() {
	reel := make(chan frame, 16)
	go func() {
		defer close(reel)
		for i := range 700 {
			reel <- frame{i, uint64(i) * 2}
		}
	}()
	n, sum := 0, uint64(0)
	for f := range attach(attach(reel, denoise{1_000_000}), grade{1_000_000}) {
		n++
		sum ^= f.state
	}
	fmt.Printf("frames=%d sum=%x\n", n, sum)
}
