package par_test

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/schedscope/schedscope/kit/par"
)

// BenchmarkManyWorkers reports par's time over that of a goroutine for each item, for items that only wait.
func BenchmarkManyWorkers(b *testing.B) {
	wait := func(int) { time.Sleep(50 * time.Millisecond) }
	for _, n := range []int{1000, 20_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var withPar, plain time.Duration
			for b.Loop() {
				start := time.Now()
				par.For(n, wait, par.Workers(n))
				withPar += time.Since(start)

				start = time.Now()
				var group sync.WaitGroup
				for i := range n {
					group.Go(func() { wait(i) })
				}
				group.Wait()
				plain += time.Since(start)
			}
			b.ReportMetric(float64(withPar)/float64(plain), "par/plain")
		})
	}
}
