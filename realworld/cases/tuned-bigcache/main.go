// Reads and writes a cache of 1024 shards, from a goroutine for each core.
package main

import (
	"context"
	"math/rand/v2"
	"runtime"
	"strconv"
	"time"

	"github.com/allegro/bigcache/v3"
	"github.com/schedscope/schedscope/realworld/load"
)

func main() {
	config := bigcache.DefaultConfig(time.Hour)
	config.MaxEntrySize = 128
	config.Verbose = false
	cache, err := bigcache.New(context.Background(), config)
	load.Must(err)
	value := make([]byte, 64)
	keys := make([]string, 50_000)
	for i := range keys {
		keys[i] = "session:" + strconv.Itoa(i)
		load.Must(cache.Set(keys[i], value))
	}

	load.Run(runtime.GOMAXPROCS(0), func(_, call int) error {
		key := keys[rand.N(len(keys))]
		if call%50 == 0 {
			return cache.Set(key, value)
		}
		_, err := cache.Get(key)
		return err
	})
}
