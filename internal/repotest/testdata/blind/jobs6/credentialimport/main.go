// Credentialimport derives stored keys for a batch of imported users.
package main

import (
	"context"
	"crypto/pbkdf2"
	"crypto/sha512"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"log"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

type credential struct {
	user int
	key  []byte
}

func derive(user int) (credential, error) {
	salt := binary.BigEndian.AppendUint64([]byte("import"), uint64(user))
	key, err := pbkdf2.Key(sha512.New, fmt.Sprintf("initial-%d", user), salt, 20_000, 32)
	return credential{user, key}, err
}

func importAll(ctx context.Context, users int, out chan<- credential) error {
	sem := semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0)))
	g, ctx := errgroup.WithContext(ctx)
	for user := range users {
		g.Go(func() error {
			if err := sem.Acquire(ctx, 1); err != nil {
				return err
			}
			defer sem.Release(1)
			c, err := derive(user)
			if err != nil {
				return err
			}
			out <- c
			return nil
		})
	}
	return g.Wait()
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
			log.Printf("%d users imported", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	var imported atomic.Int64
	go reportProgress(ctx, &imported)
	creds := make(chan credential, 16)
	go func() {
		defer close(creds)
		if err := importAll(ctx, 240, creds); err != nil {
			log.Fatal(err)
		}
	}()
	var sum uint32
	for c := range creds {
		sum += crc32.ChecksumIEEE(c.key) ^ uint32(c.user)
		imported.Add(1)
	}
	fmt.Println("users", imported.Load(), "checksum", sum)
}
