// Accessgraph checks whether a user and a document share a group.
package main

import (
	"flag"
	"fmt"
	"time"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

// groups sleeps in place of a paged query to a remote store.
func groups(first, pages int) <-chan int {
	out := make(chan int, 4)
	go func() {
		defer close(out)
		for p := range pages {
			time.Sleep(5 * time.Millisecond)
			out <- first + p*3
		}
	}()
	return out
}

func overlap[T comparable](left, right <-chan T) int {
	seen := map[T]int{}
	leftDone, rightDone := false, false
	for !leftDone || !rightDone {
		select {
		case v, ok := <-left:
			if !ok {
				leftDone = true
				if *fixed {
					left = nil
				}
				continue
			}
			seen[v] |= 1
		case v, ok := <-right:
			if !ok {
				rightDone, right = true, nil
				continue
			}
			seen[v] |= 2
		}
	}
	n := 0
	for _, sides := range seen {
		if sides == 3 {
			n++
		}
	}
	return n
}

func main() {
	flag.Parse()
	allowed := 0
	for check := range 24 {
		if overlap(groups(check, 4), groups(check%5, 10)) > 0 {
			allowed++
		}
	}
	fmt.Printf("allowed=%d\n", allowed)
}
