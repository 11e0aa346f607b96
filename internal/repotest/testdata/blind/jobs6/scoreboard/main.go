// Scoreboard applies match results to Redis and listens for regional commands.
package main

import (
	"context"
	"fmt"
	"log"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/alicebob/miniredis/v2/server"
	"github.com/redis/go-redis/v9"
)

var regions = []string{"eu", "us", "ca", "br", "in", "jp", "au"}

// listen handles operator commands for one region until told to stop.
func listen(ctx context.Context, rdb *redis.Client, region string) {
	for {
		msg, err := rdb.BLPop(ctx, 0, "control:"+region).Result()
		if err != nil || msg[1] == "stop" {
			return
		}
		log.Printf("%s: %s", region, msg[1])
	}
}

func startStore() *miniredis.Miniredis {
	m, err := miniredis.Run()
	if err != nil {
		log.Fatal(err)
	}
	m.Server().SetPreHook(func(_ *server.Peer, cmd string, _ ...string) bool {
		if cmd == "HINCRBY" {
			time.Sleep(2 * time.Millisecond) // distance to the primary
		}
		return false
	})
	return m
}

// reportProgress logs the running total until ctx ends.
func reportProgress(ctx context.Context, n *atomic.Int64) {
	tick := time.NewTicker(400 * time.Millisecond)
	defer tick.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
			log.Printf("%d results applied", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	store := startStore()
	defer store.Close()
	rdb := redis.NewClient(&redis.Options{
		Addr:     store.Addr(),
		PoolSize: 8,
	})
	defer rdb.Close()
	var applied atomic.Int64
	go reportProgress(ctx, &applied)

	var listeners, scorers sync.WaitGroup
	for _, r := range regions {
		listeners.Go(func() { listen(ctx, rdb, r) })
	}
	matches := make(chan int, 64)
	for range 16 {
		scorers.Go(func() {
			for m := range matches {
				err := rdb.HIncrBy(ctx, "scores", "team"+strconv.Itoa(m%20), int64(m%7)).Err()
				if err != nil {
					log.Fatal(err)
				}
				applied.Add(1)
			}
		})
	}
	for m := range 600 {
		matches <- m
	}
	close(matches)
	scorers.Wait()
	for _, r := range regions {
		if err := rdb.RPush(ctx, "control:"+r, "stop").Err(); err != nil {
			log.Fatal(err)
		}
	}
	listeners.Wait()
	fmt.Println("applied", applied.Load(), "team3", store.HGet("scores", "team3"))
}
