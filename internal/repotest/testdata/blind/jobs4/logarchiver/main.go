// Logarchiver compresses log segments and appends them to an archive in order.
package main

import (
	"bytes"
	"compress/flate"
	"fmt"
	"hash/crc32"
	"log"
	"math/rand/v2"
	"runtime"
	"sync"
)

type job struct {
	plain  []byte
	packed chan []byte
}

func compress(jobs <-chan job) {
	zw, err := flate.NewWriter(nil, flate.DefaultCompression)
	if err != nil {
		log.Fatal(err)
	}
	for j := range jobs {
		buf := bytes.NewBuffer(make([]byte, 0, len(j.plain)/3))
		zw.Reset(buf)
		zw.Write(j.plain)
		zw.Close()
		j.packed <- buf.Bytes()
	}
}

func split(data []byte, n int, jobs, order chan<- job) {
	defer close(jobs)
	defer close(order)
	for i := range n {
		j := job{plain: data[i*512:][:512<<10], packed: make(chan []byte, 1)}
		order <- j
		jobs <- j
	}
}

func sample() []byte {
	rng := rand.New(rand.NewPCG(3, 4))
	var b []byte
	for len(b) < 768<<10 {
		b = fmt.Appendf(b, "GET /items/%d status=200 took=%dms trace=%x\n", rng.IntN(5000), rng.IntN(90), rng.Uint32())
	}
	return b
}

func main() {
	jobs, order := make(chan job), make(chan job, 16)
	var wg sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() { compress(jobs) })
	}
	go split(sample(), 190, jobs, order)

	archive, size := crc32.NewIEEE(), 0
	for j := range order {
		n, _ := archive.Write(<-j.packed)
		size += n
	}
	wg.Wait()
	fmt.Printf("archive %d bytes, crc %08x\n", size, archive.Sum32())
}
