// Voicestream plays a recorded prompt to a caller in real time.
package main

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"net"
	"slices"
	"time"
)

const (
	sampleRate = 8000
	frameTime  = 20 * time.Millisecond
	frameBytes = sampleRate * int(frameTime) / int(time.Second)
)

func prompt(d time.Duration) []byte {
	pcm := make([]byte, int(d/frameTime)*frameBytes)
	for i := range pcm {
		pcm[i] = byte(i * 11 % 200)
	}
	return pcm
}

func play(w io.Writer, pcm []byte) error {
	clock := time.NewTicker(frameTime)
	defer clock.Stop()
	for frame := range slices.Chunk(pcm, frameBytes) {
		<-clock.C
		if _, err := w.Write(frame); err != nil {
			return err
		}
	}
	return nil
}

// handset stands in for the caller's phone.
func handset(ln net.Listener, heard chan<- uint32) {
	conn, err := ln.Accept()
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	h := crc32.NewIEEE()
	if _, err := io.Copy(h, conn); err != nil {
		log.Fatal(err)
	}
	heard <- h.Sum32()
}

func main() {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	defer ln.Close()
	heard := make(chan uint32)
	go handset(ln, heard)
	conn, err := net.Dial("tcp", ln.Addr().String())
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(play(conn, prompt(1500*time.Millisecond)), conn.Close()); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("heard %08x\n", <-heard)
}
