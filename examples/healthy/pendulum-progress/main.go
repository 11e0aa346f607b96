// Command pendulum-progress integrates a driven pendulum and reports progress.
//
// It looks like spin: a loop that never blocks polls a flag and has a select
// with a default. But each pass does real work that depends on the pass before,
// and the polling is a sliver of it. There is nothing to repair.
package main

import (
	"fmt"
	"math"
	"sync/atomic"
	"time"
)

const passes, stepsPerPass, dt = 23_000, 1000, 1e-4

type pendulum struct{ angle, speed, clock float64 }

func (p *pendulum) step() {
	p.speed += dt * (0.9*math.Cos(p.clock*2/3) - p.speed/2 - math.Sin(p.angle))
	p.angle += dt * p.speed
	p.clock += dt
}

func (p *pendulum) simulate(stop *atomic.Bool, progress chan<- int) {
	for pass := 1; pass <= passes && !stop.Load(); pass++ {
		for range stepsPerPass {
			p.step()
		}
		select {
		case progress <- pass:
		default: // a slow display must not hold up the solver
		}
	}
}

func main() {
	start := time.Now()
	var stop atomic.Bool
	limit := time.AfterFunc(time.Minute, func() { stop.Store(true) })
	defer limit.Stop()

	p := &pendulum{angle: 0.2}
	progress := make(chan int)
	go func() {
		defer close(progress)
		p.simulate(&stop, progress)
	}()
	for range progress {
		time.Sleep(50 * time.Millisecond) // stands in for redrawing a progress bar
	}
	fmt.Printf("checksum=%x wall=%dms\n", math.Float64bits(p.angle), time.Since(start).Milliseconds())
}
