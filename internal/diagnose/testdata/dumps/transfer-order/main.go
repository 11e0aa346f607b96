package main

import (
	"math/rand/v2"
	"sync"
	"time"

	_ "example.com/dumps/drive"
)

type account struct {
	mu    sync.Mutex
	cents int
}

func transfer(from, to *account) {
	from.mu.Lock()
	time.Sleep(time.Millisecond)
	to.mu.Lock() // root
	from.cents--
	to.cents++
	to.mu.Unlock()
	from.mu.Unlock()
}

func main() {
	var accounts [6]account
	var tellers sync.WaitGroup
	for range 12 {
		tellers.Go(func() {
			for {
				pair := rand.Perm(len(accounts))
				transfer(&accounts[pair[0]], &accounts[pair[1]])
			}
		})
	}
	tellers.Wait()
}
