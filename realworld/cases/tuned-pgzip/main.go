// Compresses a log on all cores with pgzip.
package main

import (
	"fmt"
	"io"
	"math/rand/v2"

	"github.com/klauspost/pgzip"
	"github.com/schedscope/schedscope/realworld/load"
)

func main() {
	var lines []byte
	for len(lines) < 2<<20 {
		lines = fmt.Appendf(lines, "GET /orders/%d 200 %d bytes in %d us\n", rand.N(99999), rand.N(9000), rand.N(500))
	}
	w := pgzip.NewWriter(io.Discard)
	load.Run(1, func(_, _ int) error {
		_, err := w.Write(lines)
		return err
	})
	load.Must(w.Close())
}
