// Symbolindex summarises a symbol table file.
package main

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"os"
	"path/filepath"
	"strconv"
)

type Symbol struct {
	Addr uint64
	Name []byte
}

type Decoder struct {
	r    io.Reader
	head [9]byte
	name [255]byte
}

// Next returns a symbol that is valid until the following call.
func (d *Decoder) Next() (Symbol, error) {
	if _, err := io.ReadFull(d.r, d.head[:]); err != nil {
		return Symbol{}, err
	}
	name := d.name[:d.head[8]]
	if _, err := io.ReadFull(d.r, name); err != nil {
		return Symbol{}, fmt.Errorf("symbol name: %w", err)
	}
	return Symbol{binary.LittleEndian.Uint64(d.head[:]), name}, nil
}

func summarise(path string) (n int, sum uint64, err error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, 0, err
	}
	defer f.Close()
	dec := &Decoder{r: f}
	for {
		s, err := dec.Next()
		if err == io.EOF {
			return n, sum, nil
		} else if err != nil {
			return 0, 0, err
		}
		n++
		sum += s.Addr ^ uint64(crc32.ChecksumIEEE(s.Name))
	}
}

func sample(n int) []byte {
	b := make([]byte, 0, n*20)
	for i := range n {
		name := "fn_" + strconv.Itoa(i)
		b = binary.LittleEndian.AppendUint64(b, uint64(0x400000+i*48))
		b = append(append(b, byte(len(name))), name...)
	}
	return b
}

func main() {
	dir, err := os.MkdirTemp("", "symbols")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "app.sym")
	if err := os.WriteFile(path, sample(1_600_000), 0o600); err != nil {
		log.Fatal(err)
	}
	n, sum, err := summarise(path)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d symbols, sum %x\n", n, sum)
}
