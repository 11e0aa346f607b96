package peers

import (
	"context"
	"runtime"
	"sync"
	"testing"

	"github.com/sony/gobreaker/v2"

	"github.com/schedscope/schedscope/kit/breaker"
)

// BenchmarkBreaker makes 100,000 calls that do nothing through a closed breaker.
func BenchmarkBreaker(b *testing.B) {
	for _, c := range []struct {
		name    string
		callers int
	}{{"one", 1}, {"parallel", runtime.GOMAXPROCS(0)}, {"crowd", 32 * runtime.GOMAXPROCS(0)}} {
		b.Run(c.name, func(b *testing.B) {
			ours, err := breaker.New(breaker.Config{})
			if err != nil {
				b.Fatal(err)
			}
			theirs := gobreaker.NewCircuitBreaker[struct{}](gobreaker.Settings{})
			calls := func(call func() error) func() {
				return func() {
					var wg sync.WaitGroup
					for range c.callers {
						wg.Go(func() {
							for range 100_000 / c.callers {
								if err := call(); err != nil {
									b.Error(err)
									return
								}
							}
						})
					}
					wg.Wait()
				}
			}
			race(b,
				entrant{"kit", calls(func() error { return ours.Do(context.Background(), func(context.Context) error { return nil }) })},
				entrant{"gobreaker", calls(func() error {
					_, err := theirs.Execute(func() (struct{}, error) { return struct{}{}, nil })
					return err
				})})
		})
	}
}
