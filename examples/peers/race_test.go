package peers

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

type entrant struct {
	name string
	run  func()
}

// race runs the entrants in shuffled rounds, so that a drifting machine slows
// them alike. It reports the first one's median time, and for each other the
// median ratio of its time to the first's: above 1, the first is faster.
func race(b *testing.B, entrants ...entrant) {
	b.Helper()
	rng := rand.New(rand.NewPCG(3, 4))
	times := make([][]float64, len(entrants))
	for b.Loop() {
		for _, e := range rng.Perm(len(entrants)) {
			start := time.Now()
			entrants[e].run()
			times[e] = append(times[e], float64(time.Since(start)))
		}
	}
	for e := 1; e < len(entrants); e++ {
		for round := range times[e] {
			times[e][round] /= times[0][round]
		}
		b.ReportMetric(median(times[e]), entrants[e].name+"/"+entrants[0].name)
	}
	b.ReportMetric(median(times[0]), "ns/op")
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
