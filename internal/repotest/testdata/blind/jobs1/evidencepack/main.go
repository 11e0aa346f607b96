// evidencepack gathers a host's logs into one zip container.
package main

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"flag"
	"fmt"
	"hash/crc32"
	"log"
	"math/rand/v2"
	"strconv"
	"sync"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code")

type member struct {
	name   string
	data   []byte
	packed []byte
}

func acquire(n int) *member {
	rng := rand.New(rand.NewPCG(uint64(n), 9))
	verbs := []string{" open pid=", " exec pid=", " connect pid=", " unlink pid="}
	data := make([]byte, 0, 513<<10)
	for len(data) < 512<<10 {
		data = strconv.AppendInt(data, rng.Int64N(1e6), 10)
		data = append(data, verbs[rng.IntN(len(verbs))]...)
		data = append(strconv.AppendInt(data, rng.Int64N(4000), 10), '\n')
	}
	return &member{name: fmt.Sprintf("logs/audit.%d", n), data: data}
}

func (m *member) pack() {
	var buf bytes.Buffer
	fw, _ := flate.NewWriter(&buf, flate.DefaultCompression)
	fw.Write(m.data)
	fw.Close()
	m.packed = buf.Bytes()
}

func store(zw *zip.Writer, in <-chan *member) error {
	for m := range in {
		if m.packed == nil {
			m.pack()
		}
		w, err := zw.CreateRaw(&zip.FileHeader{
			Name: m.name, Method: zip.Deflate, CRC32: crc32.ChecksumIEEE(m.data),
			CompressedSize64: uint64(len(m.packed)), UncompressedSize64: uint64(len(m.data)),
		})
		if err != nil {
			return err
		}
		if _, err := w.Write(m.packed); err != nil {
			return err
		}
	}
	return zw.Close()
}

func main() {
	flag.Parse()
	const collectors, files = 4, 68
	start := time.Now()
	members := make(chan *member, 2)
	var wg sync.WaitGroup
	for c := range collectors {
		wg.Go(func() {
			for n := c; n < files; n += collectors {
				m := acquire(n)
				if *fixed {
					m.pack()
				}
				members <- m
			}
		})
	}
	var container bytes.Buffer
	done := make(chan error)
	go func() { done <- store(zip.NewWriter(&container), members) }()
	wg.Wait()
	close(members)
	if err := <-done; err != nil {
		log.Fatal(err)
	}
	fmt.Printf("files=%d zip=%d elapsed=%v\n", files, container.Len(), time.Since(start).Round(time.Millisecond))
}
