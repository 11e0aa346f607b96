// Backupship streams a compressed archive of sensor dumps to a storage host.
package main

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net"
	"sync/atomic"
	"time"
)

// storage accepts one upload and reports its size.
func storage(ln net.Listener, size chan<- int64) {
	conn, err := ln.Accept()
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	n, err := io.Copy(io.Discard, conn)
	if err != nil {
		log.Fatal(err)
	}
	size <- n
}

func sensorDump() []byte {
	rng := rand.New(rand.NewPCG(4, 9))
	data := make([]byte, 1<<20)
	for i := range data {
		data[i] = byte(rng.IntN(48))
	}
	return data
}

func ship(addr string, dump []byte, sent *atomic.Int64) error {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return err
	}
	defer conn.Close()
	zw, err := gzip.NewWriterLevel(conn, gzip.HuffmanOnly)
	if err != nil {
		return err
	}
	tw := tar.NewWriter(zw)
	for i := range 130 {
		body := dump[i*64:]
		hdr := &tar.Header{Name: fmt.Sprintf("dumps/%03d.raw", i), Mode: 0o600, Size: int64(len(body))}
		if err := tw.WriteHeader(hdr); err != nil {
			return err
		}
		if _, err := tw.Write(body); err != nil {
			return err
		}
		sent.Add(1)
	}
	return errors.Join(tw.Close(), zw.Close())
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(400 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d dumps sent", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	defer ln.Close()
	size := make(chan int64, 1)
	go storage(ln, size)
	var sent atomic.Int64
	go reportProgress(ctx, &sent)
	if err := ship(ln.Addr().String(), sensorDump(), &sent); err != nil {
		log.Fatal(err)
	}
	fmt.Println("dumps", sent.Load(), "compressed", <-size)
}
