// ticketsigner signs event tickets and keeps a ledger of those issued.
package main

import (
	"crypto/ed25519"
	"fmt"
	"log"
	"runtime"
	"sync"
	"time"
)

type Ledger struct {
	mu      sync.Mutex
	serial  int
	limit   int
	byBlock map[int]int
}

// Reserve returns the next serial number, or false when sold out.
func (l *Ledger) Reserve() (int, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.serial == l.limit {
		return 0, false
	}
	l.serial++
	return l.serial, true
}

func (l *Ledger) Record(block int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.byBlock[block]++
}

func issue(l *Ledger, pub ed25519.PublicKey, key ed25519.PrivateKey) {
	var text []byte
	for {
		serial, ok := l.Reserve()
		if !ok {
			return
		}
		block := serial % 40
		text = fmt.Appendf(text[:0], "final;block=%d;serial=%d", block, serial)
		if !ed25519.Verify(pub, text, ed25519.Sign(key, text)) {
			log.Fatalf("ticket %d does not verify", serial)
		}
		l.Record(block)
	}
}

func main() {
	pub, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		log.Fatal(err)
	}
	l := &Ledger{limit: 34_000, byBlock: map[int]int{}}
	start := time.Now()
	var wg sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		wg.Go(func() { issue(l, pub, key) })
	}
	wg.Wait()
	fmt.Printf("tickets=%d blocks=%d elapsed=%v\n", l.serial, len(l.byBlock), time.Since(start).Round(time.Millisecond))
}
