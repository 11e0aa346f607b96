package breaker

import (
	"math/bits"
	"time"
)

const (
	// Each doubling of latency has four bins, from 1 µs to about two minutes.
	unit = 256 * time.Nanosecond
	bins = 112
)

// A histogram counts latencies. Counts may wrap around, since only differences are used.
type histogram [bins]uint32

func binOf(latency time.Duration) int {
	units := uint64(max(latency, 0) / unit)
	shift := max(bits.Len64(units)-3, 0)
	return min(4*shift+int(units>>shift), bins-1)
}

func middleOf(bin int) time.Duration {
	shift := max(bin/4-1, 0)
	return (time.Duration(bin-4*shift)*unit + unit/2) << shift
}

func (h *histogram) quantile(q float64) time.Duration {
	var all, seen float64
	for _, n := range h {
		all += float64(n)
	}
	for bin, n := range h {
		if seen += float64(n); n > 0 && seen/all >= q {
			return middleOf(bin)
		}
	}
	return 0
}
