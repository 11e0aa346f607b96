// Keybrowser lists the keys of a Redis database by type.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/gomodule/redigo/redis"
)

var fixed = flag.Bool("fixed", false, "use the revised code path")

func typesOf(c redis.Conn, keys []string) ([]string, error) {
	if *fixed {
		for _, k := range keys {
			if err := c.Send("TYPE", k); err != nil {
				return nil, err
			}
		}
		return redis.Strings(c.Do(""))
	}
	types := make([]string, 0, len(keys))
	for _, k := range keys {
		t, err := redis.String(c.Do("TYPE", k))
		if err != nil {
			return nil, err
		}
		types = append(types, t)
	}
	return types, nil
}

// standIn plays a Redis server in another zone, in this process on 127.0.0.1.
func standIn() (addr string, stop func()) {
	m, err := miniredis.Run()
	check(err)
	for i := range 200 {
		m.Set(fmt.Sprint("session:", i), "x")
		m.HSet(fmt.Sprint("job:", i), "state", "done")
		m.Push(fmt.Sprint("queue:", i), "a")
	}
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	go func() {
		near, err := ln.Accept()
		check(err)
		far, err := net.Dial("tcp", m.Addr())
		check(err)
		defer far.Close()
		go io.Copy(near, far)
		buf := make([]byte, 32<<10)
		for {
			n, err := near.Read(buf)
			if err != nil {
				return
			}
			time.Sleep(2 * time.Millisecond)
			far.Write(buf[:n])
		}
	}()
	return ln.Addr().String(), func() { ln.Close(); m.Close() }
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	flag.Parse()
	addr, stop := standIn()
	defer stop()
	c, err := redis.Dial("tcp", addr)
	check(err)
	defer c.Close()

	start := time.Now()
	keys, err := redis.Strings(c.Do("KEYS", "*"))
	check(err)
	types, err := typesOf(c, keys)
	check(err)
	tally := map[string]int{}
	for _, t := range types {
		tally[t]++
	}
	fmt.Printf("keys=%d types=%v elapsed=%v\n", len(keys), tally, time.Since(start))
}
