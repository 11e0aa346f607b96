// Eventrelay passes device events from several gateways to a broker over pooled connections.
package main

import (
	"bufio"
	"context"
	"fmt"
	"log"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/puddle/v2"
)

type link struct {
	net.Conn
	acks *bufio.Reader
}

func publish(ctx context.Context, pool *puddle.Pool[*link], event string) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	res, err := pool.Acquire(ctx)
	if err != nil {
		return err
	}
	l := res.Value()
	if _, err = fmt.Fprintln(l, event); err == nil {
		_, err = l.acks.ReadSlice('\n')
	}
	if err != nil {
		res.Destroy()
		return err
	}
	res.Release()
	return nil
}

// broker is a stand-in for the remote broker, in this process on 127.0.0.1.
func broker(ln net.Listener, stored *atomic.Int64) {
	for {
		c, err := ln.Accept()
		if err != nil {
			return
		}
		go func() {
			defer c.Close()
			for sc := bufio.NewScanner(c); sc.Scan(); {
				time.Sleep(2 * time.Millisecond)
				fmt.Fprintln(c, "ack", stored.Add(1))
			}
		}()
	}
}

func main() {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	defer ln.Close()
	var stored atomic.Int64
	go broker(ln, &stored)
	pool, err := puddle.NewPool(&puddle.Config[*link]{
		Constructor: func(context.Context) (*link, error) {
			c, err := net.Dial("tcp", ln.Addr().String())
			if err != nil {
				return nil, err
			}
			return &link{c, bufio.NewReader(c)}, nil
		},
		Destructor: func(l *link) { l.Close() },
		MaxSize:    8,
	})
	if err != nil {
		log.Fatal(err)
	}
	defer pool.Close()

	// Each gateway reports on its own period for a second and a half.
	start := time.Now()
	var wg sync.WaitGroup
	for gw := range 12 {
		wg.Go(func() {
			period := time.Duration(31+3*gw) * time.Millisecond
			t := time.NewTicker(period)
			defer t.Stop()
			for seq := range int(1500 * time.Millisecond / period) {
				<-t.C
				if err := publish(context.Background(), pool, fmt.Sprint("gw", gw, " reading ", seq)); err != nil {
					log.Fatal(err)
				}
			}
		})
	}
	wg.Wait()
	fmt.Printf("events=%d conns=%d elapsed=%v\n", stored.Load(), pool.Stat().TotalResources(), time.Since(start))
}
