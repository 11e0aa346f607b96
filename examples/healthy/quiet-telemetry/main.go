// Command quiet-telemetry receives readings from thermometers that each report
// ten times a second over their own TCP connection.
//
// It looks like io-wait: its goroutines spend the run blocked on the network
// while the Ps idle. But they wait for data that does not exist yet, and no
// sender waits for a reply. There is nothing to repair.
package main

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"sync"
	"sync/atomic"
	"time"
)

const thermometers, readings = 24, 13

func report(addr string, id int) (err error) {
	conn, err := net.Dial("tcp", addr)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	tick := time.NewTicker(100 * time.Millisecond)
	defer tick.Stop()
	for i := range readings {
		<-tick.C
		if err := binary.Write(conn, binary.BigEndian, uint32(2000+id*i)); err != nil {
			return err
		}
	}
	return nil
}

func receive(conn net.Conn, total *atomic.Uint32) (err error) {
	defer func() { err = errors.Join(err, conn.Close()) }()
	for {
		var reading uint32
		err := binary.Read(conn, binary.BigEndian, &reading)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		total.Add(reading)
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	start := time.Now()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)

	var total atomic.Uint32
	var wg sync.WaitGroup
	for id := range thermometers {
		wg.Go(func() { check(report(listener.Addr().String(), id)) })
		conn, err := listener.Accept()
		check(err)
		wg.Go(func() { check(receive(conn, &total)) })
	}
	wg.Wait()
	check(listener.Close())
	fmt.Printf("checksum=%x wall=%dms\n", total.Load(), time.Since(start).Milliseconds())
}
