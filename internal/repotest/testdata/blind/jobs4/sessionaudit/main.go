// Sessionaudit counts the Redis sessions that are about to expire.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
)

var fixed = flag.Bool("fixed", false, "use the alternative code path")

type auditor struct{ rdb *redis.Client }

func (a auditor) lifetimes(ctx context.Context, keys []string) ([]*redis.DurationCmd, error) {
	cmds := make([]*redis.DurationCmd, len(keys))
	if *fixed {
		pipe := a.rdb.Pipeline()
		for i, key := range keys {
			cmds[i] = pipe.TTL(ctx, key)
		}
		_, err := pipe.Exec(ctx)
		return cmds, err
	}
	for i, key := range keys {
		cmds[i] = a.rdb.TTL(ctx, key)
		if err := cmds[i].Err(); err != nil {
			return nil, err
		}
	}
	return cmds, nil
}

func (a auditor) expiring(ctx context.Context, within time.Duration) (int, error) {
	keys, err := a.rdb.Keys(ctx, "session:*").Result()
	if err != nil {
		return 0, err
	}
	cmds, err := a.lifetimes(ctx, keys)
	if err != nil {
		return 0, err
	}
	n := 0
	for _, cmd := range cmds {
		if cmd.Val() < within {
			n++
		}
	}
	return n, nil
}

// link relays connections to addr as the network between two zones would.
func link(ln net.Listener, addr string) {
	for {
		front, err := ln.Accept()
		if err != nil {
			return
		}
		back, err := net.Dial("tcp", addr)
		if err != nil {
			log.Fatal(err)
		}
		go io.Copy(front, back)
		go func() {
			defer back.Close()
			buf := make([]byte, 256<<10)
			for {
				n, err := front.Read(buf)
				if err != nil {
					return
				}
				time.Sleep(time.Millisecond)
				back.Write(buf[:n])
			}
		}()
	}
}

func main() {
	flag.Parse()
	srv, err := miniredis.Run()
	if err != nil {
		log.Fatal(err)
	}
	defer srv.Close()
	for i := range 1200 {
		key := fmt.Sprintf("session:%d", i)
		srv.Set(key, "user")
		srv.SetTTL(key, time.Duration(1+i%60)*time.Minute)
	}
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	defer ln.Close()
	go link(ln, srv.Addr())

	rdb := redis.NewClient(&redis.Options{Addr: ln.Addr().String(), Protocol: 2})
	defer rdb.Close()
	n, err := auditor{rdb}.expiring(context.Background(), 10*time.Minute)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("expiring", n)
}
