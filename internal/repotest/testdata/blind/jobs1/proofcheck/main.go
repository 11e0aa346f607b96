// proofcheck recomputes the commitments of a ledger's proofs.
package main

import (
	"flag"
	"fmt"
	"math/big"
	"runtime"
	"sync"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code")

type proof struct {
	seed  int64
	steps int
}

var (
	modulus  = new(big.Int).Sub(new(big.Int).Lsh(big.NewInt(1), 1279), big.NewInt(1))
	exponent = new(big.Int).Rsh(modulus, 3)
)

func (p proof) commitment() uint64 {
	x := big.NewInt(p.seed)
	for range p.steps {
		x.Add(x, big.NewInt(p.seed))
		x.Exp(x, exponent, modulus)
	}
	return x.Uint64()
}

// ledger returns the proofs, oldest first.
func ledger() []proof {
	ps := make([]proof, 120)
	for i := range ps {
		ps[i] = proof{seed: int64(1001 + 2*i), steps: 1}
		if i >= 70 {
			ps[i].steps = 26
		}
	}
	return ps
}

func forRanges(n int, fn func(i int)) {
	workers := runtime.GOMAXPROCS(0)
	var wg sync.WaitGroup
	for w := range workers {
		lo, hi := w*n/workers, (w+1)*n/workers
		wg.Go(func() {
			for i := lo; i < hi; i++ {
				fn(i)
			}
		})
	}
	wg.Wait()
}

func forIndexes(n int, fn func(i int)) {
	next := make(chan int, n)
	for i := range n {
		next <- i
	}
	close(next)
	var wg sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			for i := range next {
				fn(i)
			}
		})
	}
	wg.Wait()
}

func main() {
	flag.Parse()
	each := forRanges
	if *fixed {
		each = forIndexes
	}
	proofs := ledger()
	out := make([]uint64, len(proofs))
	start := time.Now()
	each(len(proofs), func(i int) { out[i] = proofs[i].commitment() })
	var root uint64
	for _, c := range out {
		root = root*31 + c
	}
	fmt.Printf("proofs=%d root=%x elapsed=%v\n", len(proofs), root, time.Since(start).Round(time.Millisecond))
}
