// Orbitscan measures a region of the Mandelbrot set.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	side    = 1850
	maxIter = 1200
)

type Scan struct {
	next, rows, inside atomic.Int64
}

func scanRow(y int64) (inside int64) {
	for x := range side {
		c := complex(3*float64(x)/side-2, 2.4*float64(y)/side-1.2)
		z, n := c, 0
		for ; n < maxIter && real(z)*real(z)+imag(z)*imag(z) <= 4; n++ {
			z = z*z + c
		}
		if n == maxIter {
			inside++
		}
	}
	return inside
}

func (s *Scan) work(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		default:
		}
		y := s.next.Add(1) - 1
		if y >= side {
			return nil
		}
		s.inside.Add(scanRow(y))
		s.rows.Add(1)
	}
}

func (s *Scan) watch(w io.Writer) {
	for s.rows.Load() < side {
		fmt.Fprintf(w, "\r%d/%d rows", s.rows.Load(), side)
		time.Sleep(100 * time.Millisecond)
	}
}

func main() {
	verbose := flag.Bool("v", false, "show progress")
	flag.Parse()
	progress := io.Discard
	if *verbose {
		progress = os.Stderr
	}
	var s Scan
	go s.watch(progress)
	g, ctx := errgroup.WithContext(context.Background())
	for range runtime.GOMAXPROCS(0) {
		g.Go(func() error { return s.work(ctx) })
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("inside:", s.inside.Load())
}
