// paymentstatus answers status queries from shoppers as they arrive.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gomodule/redigo/redis"
)

// startRedis is an in-process stand-in for a remote Redis, on 127.0.0.1.
func startRedis(latency time.Duration) string {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	serve := func(c net.Conn) {
		defer c.Close()
		in := redis.NewConn(c, 0, 0)
		for {
			args, err := redis.Strings(in.Receive())
			if err != nil {
				return
			}
			time.Sleep(latency)
			reply := strings.Repeat("$7\r\nSUCCESS\r\n", len(args)-1)
			if args[0] == "MGET" {
				reply = fmt.Sprintf("*%d\r\n%s", len(args)-1, reply)
			}
			io.WriteString(c, reply)
		}
	}
	go func() {
		for {
			c, err := ln.Accept()
			if err != nil {
				return
			}
			go serve(c)
		}
	}()
	return ln.Addr().String()
}

func status(ctx context.Context, pool *redis.Pool, order int) (string, error) {
	conn, err := pool.GetContext(ctx)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	return redis.String(conn.Do("GET", fmt.Sprint("payment:", order)))
}

func main() {
	addr := startRedis(9 * time.Millisecond)
	pool := &redis.Pool{
		MaxActive: 12,
		MaxIdle:   12,
		Wait:      true,
		Dial:      func() (redis.Conn, error) { return redis.Dial("tcp", addr) },
	}
	defer pool.Close()

	took := make([]time.Duration, 360)
	arrivals := time.NewTicker(4 * time.Millisecond)
	defer arrivals.Stop()
	var wg sync.WaitGroup
	for order := range took {
		<-arrivals.C
		wg.Go(func() {
			ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
			defer cancel()
			t := time.Now()
			if _, err := status(ctx, pool, order); err != nil {
				log.Fatal(err)
			}
			took[order] = time.Since(t)
		})
	}
	wg.Wait()
	slices.Sort(took)
	fmt.Printf("queries=%d p99=%v queued=%d\n", len(took), took[len(took)*99/100].Round(time.Millisecond), pool.Stats().WaitCount)
}
