// Readscore scores sequencing reads against their reference regions.
package main

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

type pair struct {
	read, ref []byte
}

func distance(p pair) int {
	row := make([]int32, len(p.ref)+1)
	for j := range row {
		row[j] = int32(j)
	}
	for i, a := range p.read {
		diag := row[0]
		row[0] = int32(i + 1)
		for j, b := range p.ref {
			var cost int32
			if a != b {
				cost = 1
			}
			diag, row[j+1] = row[j+1], min(diag+cost, row[j]+1, row[j+1]+1)
		}
	}
	return int(row[len(p.ref)])
}

// parallelMap applies fn to every item, using all processors.
func parallelMap[T, R any](items []T, fn func(T) R) []R {
	out := make([]R, len(items))
	workers := runtime.GOMAXPROCS(0)
	var next atomic.Int64
	var wg sync.WaitGroup
	for w := range workers {
		if *fixed {
			wg.Go(func() {
				for i := int(next.Add(1)) - 1; i < len(items); i = int(next.Add(1)) - 1 {
					out[i] = fn(items[i])
				}
			})
			continue
		}
		lo, hi := w*len(items)/workers, (w+1)*len(items)/workers
		wg.Go(func() {
			for i := lo; i < hi; i++ {
				out[i] = fn(items[i])
			}
		})
	}
	wg.Wait()
	return out
}

func bases(rng *rand.Rand, n int) []byte {
	s := make([]byte, n)
	for i := range s {
		s[i] = "ACGT"[rng.IntN(4)]
	}
	return s
}

func main() {
	flag.Parse()
	rng := rand.New(rand.NewPCG(7, 9))
	var pairs []pair
	for _, length := range []int{150, 400, 1500, 2200} {
		for range 65 {
			pairs = append(pairs, pair{bases(rng, length), bases(rng, length)})
		}
	}
	total := 0
	for _, d := range parallelMap(pairs, distance) {
		total += d
	}
	fmt.Println("total distance", total)
}
