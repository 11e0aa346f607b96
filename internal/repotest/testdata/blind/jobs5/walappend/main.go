// Walappend writes transactions to a log in sequence order.
package main

import (
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"sync"
)

const (
	sessions   = 400
	perSession = 26
)

type Log struct {
	mu   sync.Mutex
	turn *sync.Cond
	next int
	crc  uint32
}

func NewLog() *Log {
	l := &Log{}
	l.turn = sync.NewCond(&l.mu)
	return l
}

// Append adds a record once all earlier ones are in the log.
func (l *Log) Append(seq int, record []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.next != seq {
		l.turn.Wait()
	}
	l.crc = crc32.Update(l.crc, crc32.IEEETable, record)
	l.next++
	l.turn.Broadcast()
}

func (l *Log) Head() (int, uint32) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.next, l.crc
}

func session(l *Log, seqs []int) {
	for _, seq := range seqs {
		l.Append(seq, fmt.Appendf(nil, "set key%d=%d", seq%97, seq))
	}
}

func main() {
	// The primary interleaved its sessions in this order.
	rng := rand.New(rand.NewPCG(1, 2))
	seqs := make([][]int, sessions)
	for seq := range sessions * perSession {
		s := rng.IntN(sessions)
		seqs[s] = append(seqs[s], seq)
	}
	l := NewLog()
	var wg sync.WaitGroup
	for _, s := range seqs {
		wg.Go(func() { session(l, s) })
	}
	wg.Wait()
	n, crc := l.Head()
	fmt.Printf("%d records, crc %08x\n", n, crc)
}
