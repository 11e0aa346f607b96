// Indexreader summarises a binary index file.
package main

import (
	"bufio"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

type entry struct {
	mode, size uint32
	offset     uint64
}

type decoder struct {
	r io.Reader
}

func (d decoder) fields(dst ...any) error {
	for _, field := range dst {
		if err := binary.Read(d.r, binary.BigEndian, field); err != nil {
			return err
		}
	}
	return nil
}

func (d decoder) next(e *entry) error {
	return d.fields(&e.mode, &e.size, &e.offset)
}

func summarise(path string) (n int, size uint64, err error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, 0, err
	}
	defer f.Close()
	dec := decoder{r: f}
	if *fixed {
		dec.r = bufio.NewReaderSize(f, 256<<10)
	}
	var e entry
	for {
		err := dec.next(&e)
		if errors.Is(err, io.EOF) {
			return n, size, nil
		}
		if err != nil {
			return 0, 0, err
		}
		n++
		size += uint64(e.size)
	}
}

func writeSample(f *os.File, n int) error {
	buf := make([]byte, 0, n*16)
	for i := range n {
		buf = binary.BigEndian.AppendUint32(buf, 0o644)
		buf = binary.BigEndian.AppendUint32(buf, uint32(i%9000))
		buf = binary.BigEndian.AppendUint64(buf, uint64(i)*512)
	}
	_, err := f.Write(buf)
	return errors.Join(err, f.Close())
}

func main() {
	flag.Parse()
	f, err := os.CreateTemp("", "index")
	if err != nil {
		log.Fatal(err)
	}
	defer os.Remove(f.Name())
	if err := writeSample(f, 1_000_000); err != nil {
		log.Fatal(err)
	}
	n, size, err := summarise(f.Name())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("entries", n, "bytes", size)
}
