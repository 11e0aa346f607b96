// Folioarchive typesets pages and packs them, in order, into an archive.
package main

import (
	"bytes"
	"compress/flate"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/sourcegraph/conc/stream"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

var words = strings.Fields("vellum quire gloss rubric margin scribe ink gall leaf spine clasp initial")

func typeset(page int) []byte {
	out := make([]byte, 0, 97<<10)
	x := uint64(page)*2654435761 + 1
	for len(out) < 96<<10 {
		x = x*6364136223846793005 + 1442695040888963407
		out = append(append(out, words[x>>33%uint64(len(words))]...), ' ')
	}
	return out
}

var packers = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(io.Discard, 7)
	return w
}}

func pack(text []byte) []byte {
	var buf bytes.Buffer
	w := packers.Get().(*flate.Writer)
	defer packers.Put(w)
	w.Reset(&buf)
	w.Write(text)
	w.Close()
	return buf.Bytes()
}

func main() {
	flag.Parse()
	archive := sha256.New()
	s := stream.New().WithMaxGoroutines(4)
	for page := range 150 {
		s.Go(func() stream.Callback {
			text := typeset(page)
			if *fixed {
				packed := pack(text)
				return func() { archive.Write(packed) }
			}
			return func() { archive.Write(pack(text)) }
		})
	}
	s.Wait()
	fmt.Printf("archive=%x\n", archive.Sum(nil)[:8])
}
