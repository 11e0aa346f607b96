// Navmesh bakes a clearance map for each level of a game.
package main

import (
	"flag"
	"fmt"
	"math"
	"math/rand"
	"runtime"
	"sync"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

const side = 256

type point struct{ x, y float64 }

type level struct {
	shore     int
	props     []point
	clearance [side][side]float32
}

func loadLevel(seed int64) *level {
	r := rand.New(rand.NewSource(seed))
	l := &level{shore: 132 + r.Intn(20)}
	for range 1500 {
		l.props = append(l.props, point{r.Float64() * side, float64(l.shore) + r.Float64()*float64(side-l.shore)})
	}
	return l
}

func (l *level) bakeRow(y int) {
	if y < l.shore {
		return
	}
	for x := range side {
		best := math.MaxFloat64
		for _, p := range l.props {
			if d := math.Hypot(p.x-float64(x), p.y-float64(y)); d < best {
				best = d
			}
		}
		l.clearance[y][x] = float32(best)
	}
}

func forEach(n int, fn func(int)) {
	workers := runtime.GOMAXPROCS(0)
	var wg sync.WaitGroup
	if *fixed {
		next := make(chan int, n)
		for i := range n {
			next <- i
		}
		close(next)
		for range workers {
			wg.Go(func() {
				for i := range next {
					fn(i)
				}
			})
		}
	} else {
		for w := range workers {
			lo, hi := w*n/workers, (w+1)*n/workers
			wg.Go(func() {
				for i := lo; i < hi; i++ {
					fn(i)
				}
			})
		}
	}
	wg.Wait()
}

func main() {
	flag.Parse()
	start := time.Now()
	const levels = 6
	walkable := 0
	for id := range levels {
		l := loadLevel(int64(id))
		forEach(side, l.bakeRow)
		for y := range l.clearance {
			for _, c := range l.clearance[y] {
				if c > 1.5 {
					walkable++
				}
			}
		}
	}
	fmt.Printf("levels=%d walkable=%d elapsed=%v\n", levels, walkable, time.Since(start))
}
