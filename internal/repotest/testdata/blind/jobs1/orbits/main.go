// orbits advances a cluster of stars through time.
package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"
)

type vec struct{ x, y, z float64 }

type cluster struct{ pos, vel []vec }

const dt = 1e-3

func (c *cluster) accelerate(lo, hi int) {
	mass := 1 / float64(len(c.pos))
	for i := lo; i < hi; i++ {
		p := c.pos[i]
		var a vec
		for _, q := range c.pos {
			d := vec{q.x - p.x, q.y - p.y, q.z - p.z}
			r2 := d.x*d.x + d.y*d.y + d.z*d.z + 1e-4
			f := mass / (r2 * math.Sqrt(r2))
			a = vec{a.x + f*d.x, a.y + f*d.y, a.z + f*d.z}
		}
		v := c.vel[i]
		c.vel[i] = vec{v.x + a.x*dt, v.y + a.y*dt, v.z + a.z*dt}
	}
}

func (c *cluster) step(workers int) {
	var wg sync.WaitGroup
	n := len(c.pos)
	for w := range workers {
		wg.Go(func() { c.accelerate(w*n/workers, (w+1)*n/workers) })
	}
	wg.Wait()
	for i, v := range c.vel {
		p := c.pos[i]
		c.pos[i] = vec{p.x + v.x*dt, p.y + v.y*dt, p.z + v.z*dt}
	}
}

func (c *cluster) kinetic() (e float64) {
	for _, v := range c.vel {
		e += (v.x*v.x + v.y*v.y + v.z*v.z) / 2
	}
	return e / float64(len(c.vel))
}

func main() {
	const stars, steps = 4000, 24
	rng := rand.New(rand.NewPCG(7, 8))
	c := &cluster{pos: make([]vec, stars), vel: make([]vec, stars)}
	for i := range c.pos {
		c.pos[i] = vec{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
	}
	start := time.Now()
	for range steps {
		c.step(runtime.GOMAXPROCS(0))
	}
	fmt.Printf("stars=%d kinetic=%.3g elapsed=%v\n", stars, c.kinetic(), time.Since(start).Round(time.Millisecond))
}
