// taskgroups reports which groups of background tasks have finished.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"strings"
	"time"

	"github.com/gomodule/redigo/redis"
)

var fixed = flag.Bool("fixed", false, "use the revised code")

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

type Backend struct{ conn redis.Conn }

func (b *Backend) states(ids []string) ([]string, error) {
	if *fixed {
		return redis.Strings(b.conn.Do("MGET", redis.Args{}.AddFlat(ids)...))
	}
	out := make([]string, 0, len(ids))
	for _, id := range ids {
		s, err := redis.String(b.conn.Do("GET", id))
		if err != nil {
			return nil, err
		}
		out = append(out, s)
	}
	return out, nil
}

func (b *Backend) Finished(group, size int) (bool, error) {
	ids := make([]string, size)
	for i := range ids {
		ids[i] = fmt.Sprintf("task:%d:%d", group, i)
	}
	states, err := b.states(ids)
	if err != nil {
		return false, err
	}
	for _, s := range states {
		if s != "SUCCESS" && s != "FAILURE" {
			return false, nil
		}
	}
	return true, nil
}

func main() {
	flag.Parse()
	conn, err := redis.Dial("tcp", startRedis(3*time.Millisecond))
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()
	b := &Backend{conn}
	start := time.Now()
	finished := 0
	for group := range 9 {
		ok, err := b.Finished(group, 50)
		if err != nil {
			log.Fatal(err)
		}
		if ok {
			finished++
		}
	}
	fmt.Printf("finished=%d elapsed=%v\n", finished, time.Since(start).Round(time.Millisecond))
}
