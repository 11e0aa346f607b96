// Atlasmirror copies map editions from an origin, one edition at a time.
package main

import (
	"flag"
	"fmt"
	"log"
	"sync/atomic"
	"time"

	"github.com/alitto/pond/v2"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

type span struct{ first, count int }

// download sleeps in place of a ranged read from a remote origin.
func download(s span) int {
	time.Sleep(time.Duration(s.count) * time.Millisecond)
	return s.count
}

func plan(sheets []int) []span {
	var out []span
	at := 0
	for _, n := range sheets {
		piece := n
		if *fixed {
			piece = 40
		}
		for off := 0; off < n; off += piece {
			out = append(out, span{at + off, min(piece, n-off)})
		}
		at += n
	}
	return out
}

func main() {
	flag.Parse()
	var copied, shown atomic.Int64
	go func() {
		for range time.Tick(100 * time.Millisecond) {
			shown.Store(copied.Load())
		}
	}()
	workers := pond.NewPool(32)
	for edition := range 5 {
		sheets := []int{60, 75, 50, 80, 65, 70, 55, 60}
		sheets[edition] = 300
		g := workers.NewGroup()
		for _, s := range plan(sheets) {
			g.Submit(func() { copied.Add(int64(download(s))) })
		}
		must(g.Wait())
	}
	workers.StopAndWait()
	fmt.Printf("blocks=%d shown=%d\n", copied.Load(), shown.Load())
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
