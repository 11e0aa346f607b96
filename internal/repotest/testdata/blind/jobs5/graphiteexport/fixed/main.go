// Graphiteexport backfills stored series into a Graphite server.
package main

import (
	"bufio"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"net"
	"time"
)

type Series struct {
	Path   string
	Values []int
}

type Exporter struct {
	Addr        string
	Start, Step int
}

func (e Exporter) Export(all []Series) error {
	conn, err := net.DialTimeout("tcp", e.Addr, time.Second)
	if err != nil {
		return err
	}
	defer conn.Close()
	w := bufio.NewWriter(conn)
	for _, s := range all {
		if err := e.encode(w, s); err != nil {
			return fmt.Errorf("%s: %w", s.Path, err)
		}
	}
	return w.Flush()
}

func (e Exporter) encode(w io.Writer, s Series) error {
	for i, v := range s.Values {
		if _, err := fmt.Fprintf(w, "%s %d %d\n", s.Path, v, e.Start+i*e.Step); err != nil {
			return err
		}
	}
	return nil
}

// receive stands in for the Graphite server.
func receive(ln net.Listener, result chan<- string) {
	conn, err := ln.Accept()
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	h := crc32.NewIEEE()
	n, err := io.Copy(h, conn)
	if err != nil {
		log.Fatal(err)
	}
	result <- fmt.Sprintf("%d bytes, crc %08x", n, h.Sum32())
}

func main() {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	defer ln.Close()
	result := make(chan string)
	go receive(ln, result)

	all := make([]Series, 330)
	for i := range all {
		all[i].Path = fmt.Sprintf("host%d.load", i)
		for t := range 1440 {
			all[i].Values = append(all[i].Values, (i*t+7)%400)
		}
	}
	if err := (Exporter{ln.Addr().String(), 1790000000, 60}).Export(all); err != nil {
		log.Fatal(err)
	}
	fmt.Println(<-result)
}
