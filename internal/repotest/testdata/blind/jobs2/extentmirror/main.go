// Extentmirror forwards the messages of an extent to a replica in another zone.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"log"
	"net"
	"time"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

type stream struct {
	w       *bufio.Writer
	msgs    chan []byte
	closing chan struct{}
	done    chan error
}

func (s *stream) send(m []byte) {
	s.w.Write(m)
	s.w.WriteByte('\n')
}

func (s *stream) pump() {
	flush := time.NewTicker(50 * time.Millisecond)
	defer flush.Stop()
	defer func() {
		for len(s.msgs) > 0 {
			s.send(<-s.msgs)
		}
		s.done <- s.w.Flush()
	}()
	for *fixed {
		select {
		case m := <-s.msgs:
			s.send(m)
		case <-flush.C:
			s.w.Flush()
		case <-s.closing:
			return
		}
	}
	for {
		select {
		case m := <-s.msgs:
			s.send(m)
		case <-flush.C:
			s.w.Flush()
		default:
			if s.isClosing() {
				return
			}
		}
	}
}

func (s *stream) isClosing() bool {
	select {
	case <-s.closing:
		return true
	default:
		return false
	}
}

// replica is a stand-in for the remote zone, in this process on 127.0.0.1.
func replica(ln net.Listener, stored chan<- int) {
	c, err := ln.Accept()
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()
	n := 0
	for sc := bufio.NewScanner(c); sc.Scan(); {
		n++
	}
	stored <- n
}

func main() {
	flag.Parse()
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	defer ln.Close()
	stored := make(chan int)
	go replica(ln, stored)
	conn, err := net.Dial("tcp", ln.Addr().String())
	if err != nil {
		log.Fatal(err)
	}
	s := &stream{bufio.NewWriter(conn), make(chan []byte, 64), make(chan struct{}), make(chan error)}
	go s.pump()

	// Publishers append about 100 messages a second.
	start := time.Now()
	arrivals := time.NewTicker(10 * time.Millisecond)
	defer arrivals.Stop()
	for seq := range 140 {
		<-arrivals.C
		s.msgs <- fmt.Appendf(nil, "seq=%d body=order-created", seq)
	}
	close(s.closing)
	if err := <-s.done; err != nil {
		log.Fatal(err)
	}
	conn.Close()
	fmt.Printf("mirrored=%d elapsed=%v\n", <-stored, time.Since(start))
}
