// Glacierflow steps a one-dimensional ice model.
package main

import (
	"flag"
	"fmt"
	"sync"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

type rendezvous struct {
	cond                 *sync.Cond
	parties, here, round int
}

func (r *rendezvous) meet() {
	r.cond.L.Lock()
	defer r.cond.L.Unlock()
	round := r.round
	if r.here++; r.here == r.parties {
		r.here = 0
		r.round++
		r.cond.Broadcast()
	}
	for round == r.round {
		r.cond.Wait()
	}
}

// relax stands for the arithmetic done on one item; its cost grows with n.
func relax(seed uint64, n int) uint64 {
	x := seed | 1
	for range n {
		x ^= x << 13
		x ^= x >> 7
		x ^= x << 17
	}
	return x
}

const cells, crews, steps = 64, 2, 40

func depth(cell int) int {
	if cell < cells/2 {
		return 25_000
	}
	return 550_000
}

func owner(cell int) int {
	if *fixed {
		return cell % crews
	}
	return cell * crews / cells
}

func main() {
	flag.Parse()
	var ice [2][cells]uint64
	r := &rendezvous{cond: sync.NewCond(new(sync.Mutex)), parties: crews + 1}
	for crew := range crews {
		go func() {
			for s := range steps {
				for c := range cells {
					if owner(c) == crew {
						ice[(s+1)%2][c] = relax(ice[s%2][(c+1)%cells]+uint64(c), depth(c))
					}
				}
				r.meet()
			}
		}()
	}
	for range steps {
		r.meet()
	}
	fmt.Printf("steps=%d snout=%x\n", steps, ice[steps%2][0])
}
