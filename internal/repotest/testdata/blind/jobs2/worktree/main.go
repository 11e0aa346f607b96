// Worktree loads a staging index and sums up the tracked files.
package main

import (
	"bufio"
	"encoding/binary"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

type entry struct {
	mode, size uint32
	hash       [20]byte
	name       string
}

type decoder struct {
	r   io.Reader
	buf [8]byte
}

func newDecoder(r io.Reader) *decoder {
	if *fixed {
		r = bufio.NewReader(r)
	}
	return &decoder{r: r}
}

func (d *decoder) until(delim byte) (string, error) {
	name := make([]byte, 0, 64)
	for {
		if _, err := io.ReadFull(d.r, d.buf[:1]); err != nil {
			return "", err
		}
		if d.buf[0] == delim {
			return string(name), nil
		}
		name = append(name, d.buf[0])
	}
}

func (d *decoder) next(e *entry) (err error) {
	if _, err = io.ReadFull(d.r, d.buf[:]); err != nil {
		return err
	}
	e.mode, e.size = binary.BigEndian.Uint32(d.buf[:]), binary.BigEndian.Uint32(d.buf[4:])
	if _, err = io.ReadFull(d.r, e.hash[:]); err != nil {
		return err
	}
	e.name, err = d.until(0)
	return err
}

func sampleIndex(n int) []byte {
	var b []byte
	for i := range n {
		b = binary.BigEndian.AppendUint32(b, 0o100644)
		b = binary.BigEndian.AppendUint32(b, uint32(200+i%9000))
		b = append(b, make([]byte, 20)...)
		b = fmt.Appendf(b, "services/svc%03d/internal/handlers/file%05d.go\x00", i%300, i)
	}
	return b
}

func main() {
	flag.Parse()
	f, err := os.CreateTemp("", "index")
	if err != nil {
		log.Fatal(err)
	}
	defer os.Remove(f.Name())
	defer f.Close()
	if _, err := f.WriteAt(sampleIndex(80000), 0); err != nil {
		log.Fatal(err)
	}

	start := time.Now()
	dec := newDecoder(f)
	var e entry
	var files, total int
	for {
		if err := dec.next(&e); err == io.EOF {
			break
		} else if err != nil {
			log.Fatal(err)
		}
		files++
		total += int(e.size)
	}
	fmt.Printf("files=%d bytes=%d elapsed=%v\n", files, total, time.Since(start))
}
