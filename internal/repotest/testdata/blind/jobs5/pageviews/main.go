// Pageviews counts visits to each page in Redis.
package main

import (
	"fmt"
	"log"
	"strconv"
	"sync/atomic"

	"github.com/alicebob/miniredis/v2"
	"github.com/gomodule/redigo/redis"
	"golang.org/x/sync/errgroup"
)

type RedisConfig struct {
	Addr     string
	Database int
	Idle     int
	Active   int
}

func defaultConfig(addr string) RedisConfig {
	return RedisConfig{
		Addr:     addr,
		Database: 1,
		Idle:     0,
		Active:   32,
	}
}

type Counter struct{ conns *redis.Pool }

func NewCounter(cfg RedisConfig) *Counter {
	return &Counter{&redis.Pool{
		MaxIdle:   cfg.Idle,
		MaxActive: cfg.Active,
		Wait:      true,
		Dial: func() (redis.Conn, error) {
			return redis.Dial("tcp", cfg.Addr, redis.DialDatabase(cfg.Database))
		},
	}}
}

func (c *Counter) Visit(page string) (int64, error) {
	conn := c.conns.Get()
	defer conn.Close()
	return redis.Int64(conn.Do("INCR", "views:"+page))
}

func main() {
	srv, err := miniredis.Run()
	if err != nil {
		log.Fatal(err)
	}
	defer srv.Close()
	counter := NewCounter(defaultConfig(srv.Addr()))
	defer counter.conns.Close()

	var sum atomic.Int64
	var g errgroup.Group
	for w := range 4 {
		g.Go(func() error {
			for i := range 3300 {
				n, err := counter.Visit("/article/" + strconv.Itoa((w+i)%40))
				if err != nil {
					return err
				}
				sum.Add(n)
			}
			return nil
		})
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	fmt.Println("sum of counts:", sum.Load())
}
