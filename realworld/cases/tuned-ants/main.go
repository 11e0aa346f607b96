// Hashes blocks of a megabyte on an ants pool with a worker for each core.
package main

import (
	"crypto/sha512"
	"runtime"

	"github.com/panjf2000/ants/v2"
	"github.com/schedscope/schedscope/realworld/load"
)

func main() {
	pool, err := ants.NewPool(runtime.GOMAXPROCS(0))
	load.Must(err)
	defer pool.Release()

	block := make([]byte, 1<<20)
	load.Run(1, func(_, _ int) error {
		return pool.Submit(func() { sha512.Sum512(block) })
	})
}
