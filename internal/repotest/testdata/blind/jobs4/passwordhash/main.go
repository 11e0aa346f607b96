// Passwordhash derives keys for a batch of imported accounts.
package main

import (
	"context"
	"crypto/pbkdf2"
	"crypto/sha256"
	"fmt"
	"log"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

type account struct {
	name, password string
	key            []byte
}

type hasher struct {
	slots  *semaphore.Weighted
	rounds int
}

func newHasher() *hasher {
	return &hasher{slots: semaphore.NewWeighted(int64(runtime.GOMAXPROCS(0))), rounds: 60_000}
}

// derive fills in the account's key.
func (h *hasher) derive(ctx context.Context, a *account) error {
	if err := h.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer h.slots.Release(1)
	key, err := pbkdf2.Key(sha256.New, a.password, []byte("import/"+a.name), h.rounds, 32)
	if err != nil {
		return fmt.Errorf("%s: %w", a.name, err)
	}
	a.key = key
	return nil
}

func load(n int) []*account {
	accounts := make([]*account, n)
	for i := range accounts {
		accounts[i] = &account{name: fmt.Sprint("user", i), password: fmt.Sprint("sample-", i*i)}
	}
	return accounts
}

func main() {
	accounts := load(240)
	h := newHasher()
	g, ctx := errgroup.WithContext(context.Background())
	for _, a := range accounts {
		g.Go(func() error { return h.derive(ctx, a) })
	}
	if err := g.Wait(); err != nil {
		log.Fatal(err)
	}
	sum := 0
	for _, a := range accounts {
		sum += int(a.key[0])
	}
	fmt.Println("accounts", len(accounts), "checksum", sum)
}
