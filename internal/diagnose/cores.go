package diagnose

import (
	"math"
	"runtime"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// ranHere returns the options for reading a run of our own, which had our CPUs and our container's limit.
func (o Options) ranHere(limit *summary.Limit) Options {
	o.ownCores = runtime.NumCPU()
	if limit != nil {
		o.ownCores = min(o.ownCores, int(math.Ceil(limit.Cores)))
	}
	return o
}

// cores is the most CPUs that the recorded program could use, or zero if that is not known.
func (o Options) cores() int {
	stated := int(math.Ceil(o.CPULimit))
	if stated > 0 && (o.ownCores == 0 || stated < o.ownCores) {
		return stated
	}
	return o.ownCores
}
