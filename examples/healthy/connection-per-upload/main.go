// Command connection-per-upload sends archives to a server that verifies them, each over a new connection.
//
// It looks like conn-churn: no connection is used twice. But each carries
// megabytes, so making it is a tiny part of an upload.
package main

import (
	"crypto/sha512"
	"fmt"
	"io"
	"log"
	"net"
	"runtime"
	"sync"
	"time"
)

const uploadsPerWorker, archiveSize = 30, 8 << 20

// verify stands in for another service.
func verify(conn net.Conn) {
	defer conn.Close()
	archive := make([]byte, 1<<20)
	hash := sha512.New()
	for range archiveSize / len(archive) {
		_, err := io.ReadFull(conn, archive)
		check(err)
		hash.Write(archive)
	}
	_, err := conn.Write(hash.Sum(nil))
	check(err)
}

func upload(address string, archive []byte) {
	conn, err := net.Dial("tcp", address)
	check(err)
	defer conn.Close()
	_, err = conn.Write(archive)
	check(err)
	_, err = io.ReadFull(conn, make([]byte, sha512.Size))
	check(err)
}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	go func() {
		for {
			conn, err := listener.Accept()
			check(err)
			go verify(conn)
		}
	}()

	start := time.Now()
	archive := make([]byte, archiveSize)
	var wg sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() {
			for range uploadsPerWorker {
				upload(listener.Addr().String(), archive)
			}
		})
	}
	wg.Wait()
	fmt.Printf("wall=%dms\n", time.Since(start).Milliseconds())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
