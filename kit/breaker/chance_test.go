package breaker

import (
	"math/rand/v2"
	"testing"
	"testing/synctest"
)

// The figures in the comment on Config.MinCalls. Each trial makes three times MinCalls calls in one window.
func TestHowOftenItOpensByChance(t *testing.T) {
	const trials = 2000
	for _, c := range []struct {
		minCalls            int
		errorRate, from, to float64
	}{
		{100, 0.02, 0.05, 0.09},
		{100, 0.03, 0.2, 0.32},
		{1000, 0.03, 0, 0.005},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		opened := 0.0
		synctest.Test(t, func(t *testing.T) {
			for range trials {
				b := mustNew(t, Config{MinCalls: c.minCalls})
				for range 3 * c.minCalls {
					call, err := b.Allow()
					if err != nil {
						break
					}
					outcome := Success
					if random.Float64() < c.errorRate {
						outcome = Failure
					}
					call.Done(outcome)
				}
				opened += float64(b.Snapshot().Trips)
			}
		})
		t.Logf("MinCalls %d, %.0f%% errors: opened in %.0f of %d trials", c.minCalls, 100*c.errorRate, opened, trials)
		if share := opened / trials; share < c.from || share > c.to {
			t.Errorf("want a share from %v to %v", c.from, c.to)
		}
	}
}
