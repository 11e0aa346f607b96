package latency

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
)

func TestMillionsOfRequestsKeepTheirQuantilesInBoundedMemory(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var r reservoir
	exact := make([]time.Duration, 2_000_000)
	for i := range exact {
		exact[i] = time.Duration(math.Exp(random.NormFloat64()) * float64(time.Millisecond))
		r.admit(Sample{Latency: exact[i]}, random)
	}
	slices.Sort(exact)
	series := r.series()
	if series.Count != len(exact) || len(series.Samples) > 80*perBucket || series.Quantile(1) != exact[len(exact)-1] {
		t.Fatalf("%d samples of %d requests, the slowest %v", len(series.Samples), series.Count, series.Quantile(1))
	}
	for _, q := range []float64{0.5, 0.9, 0.99, 0.9999} {
		if got, want := series.Quantile(q), exact[int(q*float64(len(exact)))]; (got - want).Abs() > want/25 {
			t.Errorf("quantile %v is %v, and not %v", q, got, want)
		}
	}
}

func TestAWaterfallIsBoundedAndKeepsItsLongSteps(t *testing.T) {
	brief, other, long := &wakegraph.Part{}, &wakegraph.Part{}, &wakegraph.Part{}
	sample := Sample{Latency: time.Second}
	for end := sample.Latency; end > 0; {
		step := Step{Part: []*wakegraph.Part{brief, other}[end/time.Microsecond%2], Start: end - 25*time.Microsecond, End: end}
		if end == sample.Latency/2 {
			step.Part, step.Start = long, end/2
		}
		sample.addStep(step)
		end = step.Start
	}
	i := slices.IndexFunc(sample.Steps, func(step Step) bool { return step.Part == long })
	if len(sample.Steps) > 2*maxSteps || i < 0 || (sample.Steps[i].End-sample.Steps[i].Start-time.Second/4).Abs() > time.Second/50 {
		t.Errorf("%d steps, with the long one at %d", len(sample.Steps), i)
	}
}
