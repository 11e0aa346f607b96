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
	turn map[int]*sync.Cond
	next int
	crc  uint32
}

func NewLog() *Log {
	l := &Log{}
	l.turn = map[int]*sync.Cond{}
	return l
}

// Append adds a record once all earlier ones are in the log.
func (l *Log) Append(seq int, record []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for l.next != seq {
		c := sync.NewCond(&l.mu)
		l.turn[seq] = c
		c.Wait()
	}
	l.crc = crc32.Update(l.crc, crc32.IEEETable, record)
	l.next++
	if c, ok := l.turn[l.next]; ok {
		delete(l.turn, l.next)
		c.Signal()
	}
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
