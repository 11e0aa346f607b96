//go:build go1.23

package main

import (
	"iter"
	"slices"
)

func pull() {
	next, stop := iter.Pull(slices.Values([]int{1, 2, 3}))
	defer stop()
	for _, more := next(); more; _, more = next() {
	}
}
