// Fireworks steps the particle scene of a game without drawing it.
package main

import (
	"flag"
	"fmt"
	"math/rand"
	"sync"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

type Entity struct {
	X, Y, VX, VY float32
	Bounces      int
}

type System interface {
	Update(e *Entity, dt float32)
}

type Motion struct{ Gravity float32 }

func (m Motion) Update(e *Entity, dt float32) {
	e.VY -= m.Gravity * dt
	e.X += e.VX * dt
	e.Y += e.VY * dt
}

type Ground struct{ Restitution float32 }

func (g Ground) Update(e *Entity, _ float32) {
	if e.Y < 0 {
		e.Y, e.VY = 0, -e.VY*g.Restitution
		e.Bounces++
	}
}

type World struct {
	entities []*Entity
	systems  []System
}

func (w *World) Step(dt float32) {
	for _, sys := range w.systems {
		if *fixed {
			for _, e := range w.entities {
				sys.Update(e, dt)
			}
			continue
		}
		var wg sync.WaitGroup
		wg.Add(len(w.entities))
		for _, e := range w.entities {
			go func() {
				defer wg.Done()
				sys.Update(e, dt)
			}()
		}
		wg.Wait()
	}
}

func main() {
	flag.Parse()
	r := rand.New(rand.NewSource(3))
	w := &World{systems: []System{Motion{9.8}, Ground{0.8}}}
	for range 2000 {
		w.entities = append(w.entities, &Entity{Y: 30, VX: r.Float32()*20 - 10, VY: r.Float32() * 20})
	}
	const frames = 900
	start := time.Now()
	for range frames {
		w.Step(1.0 / 60)
	}
	bounces := 0
	for _, e := range w.entities {
		bounces += e.Bounces
	}
	fmt.Printf("frames=%d bounces=%d elapsed=%v\n", frames, bounces, time.Since(start))
}
