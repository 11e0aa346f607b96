// Observes one summary without quantiles from many goroutines.
package main

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/schedscope/schedscope/realworld/load"
)

func main() {
	sizes := prometheus.NewSummary(prometheus.SummaryOpts{
		Name:       "request_size_bytes",
		Help:       "The size of requests.",
		Objectives: map[float64]float64{},
	})
	load.Run(8, func(_, call int) error {
		sizes.Observe(float64(call % 1000))
		return nil
	})
}
