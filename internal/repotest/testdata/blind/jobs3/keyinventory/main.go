// Keyinventory lists the keys of a Redis database by type.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"strconv"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
)

var fixed = flag.Bool("fixed", false, "run the corrected variant")

// distant delays each packet, standing in for the link to another region.
func distant(backend string) string {
	ln, err := net.Listen("tcp", "127.0.0.1:0")
	must(err)
	go func() {
		for {
			c, err := ln.Accept()
			must(err)
			up, err := net.Dial("tcp", backend)
			must(err)
			go io.Copy(c, up)
			go func() {
				buf := make([]byte, 1<<16)
				for {
					n, err := c.Read(buf)
					if err != nil {
						return
					}
					time.Sleep(2 * time.Millisecond)
					up.Write(buf[:n])
				}
			}()
		}
	}()
	return ln.Addr().String()
}

func describe(ctx context.Context, rdb *redis.Client, keys []string) []*redis.StatusCmd {
	var via redis.Cmdable = rdb
	if *fixed {
		pipe := rdb.Pipeline()
		defer pipe.Exec(ctx)
		via = pipe
	}
	var out []*redis.StatusCmd
	for _, k := range keys {
		out = append(out, via.Type(ctx, k))
	}
	return out
}

func main() {
	flag.Parse()
	// An in-process server on 127.0.0.1 stands in for Redis.
	srv, err := miniredis.Run()
	must(err)
	for i := range 520 {
		must(srv.Set("item:"+strconv.Itoa(i), "x"))
	}
	ctx := context.Background()
	rdb := redis.NewClient(&redis.Options{Addr: distant(srv.Addr())})
	keys, err := rdb.Keys(ctx, "*").Result()
	must(err)
	kinds := map[string]int{}
	for _, c := range describe(ctx, rdb, keys) {
		kinds[c.Val()]++
	}
	fmt.Printf("kinds=%v\n", kinds)
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
