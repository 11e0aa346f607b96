package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"runtime"
	"sync/atomic"
	"time"
)

const maxSessions = 1000

type shop struct {
	opened time.Time
	leaky  bool
	cents  atomic.Int64
	index  atomic.Uint64
}

// followMarket needs microseconds on every tick, and needs them on time.
func (s *shop) followMarket(ctx context.Context) {
	for ctx.Err() == nil {
		s.cents.Store(1000 + rand.Int64N(100))
		time.Sleep(5 * time.Millisecond)
	}
}

func (s *shop) servePrice(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, s.cents.Load()) }

// sessions stands in for a pool's size.
func (s *shop) sessions() float64 {
	if !s.leaky {
		return 10
	}
	return min(10+math.Floor(20*time.Since(s.opened).Seconds()), maxSessions)
}

// serveReindex has the fault: it starts more CPU-bound workers than there are Ps.
func (s *shop) serveReindex(w http.ResponseWriter, r *http.Request) {
	length, err := time.ParseDuration(cmp.Or(r.FormValue("for"), "10s"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	for range 4 * runtime.GOMAXPROCS(0) {
		go s.reindex(time.Now().Add(length))
	}
	w.WriteHeader(http.StatusAccepted)
}

func (s *shop) reindex(until time.Time) {
	for hash := uint64(1); time.Now().Before(until); s.index.Store(hash) {
		for item := range uint64(1_000_000) {
			hash = hash*1099511628211 ^ item
		}
	}
}
