// Orderaudit prices orders and sends an audit line for each to a log host.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"
)

// sink forwards lines to the log host. It is safe for concurrent use.
type sink struct {
	lines atomic.Int64
}

func (s *sink) Write(p []byte) (int, error) {
	time.Sleep(time.Millisecond) // the host acknowledges each line
	s.lines.Add(1)
	return len(p), nil
}

func newLogger(out io.Writer) *logrus.Logger {
	l := logrus.New()
	l.SetOutput(out)
	l.SetNoLock()
	l.SetFormatter(&logrus.JSONFormatter{})
	return l
}

type order struct{ id, quantity int }

func price(l *logrus.Logger, o order) int {
	time.Sleep(2 * time.Millisecond) // catalogue lookup
	cents := o.quantity * (199 + o.id%13)
	l.WithFields(logrus.Fields{"order": o.id, "cents": cents}).Info("priced")
	return cents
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
			log.Printf("%d orders priced", n.Load())
		}
	}
}

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	host := &sink{}
	logger := newLogger(host)
	var priced atomic.Int64
	go reportProgress(ctx, &priced)
	orders := make(chan order, 32)
	totals := make(chan int, 32)
	var wg sync.WaitGroup
	for range 24 {
		wg.Go(func() {
			for o := range orders {
				totals <- price(logger, o)
			}
		})
	}
	go func() {
		for id := range 1300 {
			orders <- order{id, 1 + id%4}
		}
		close(orders)
		wg.Wait()
		close(totals)
	}()
	revenue := 0
	for cents := range totals {
		revenue += cents
		priced.Add(1)
	}
	fmt.Println("revenue", revenue, "audit lines", host.lines.Load())
}
