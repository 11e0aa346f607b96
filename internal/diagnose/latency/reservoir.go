package latency

import (
	"cmp"
	"maps"
	"math/bits"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
)

const (
	// bucketBits gives four buckets to each doubling of latency.
	bucketBits = 2
	// perBucket requests of each bucket are walked. A share among them is right to about 7 points.
	perBucket = 48
	// Slowest is how many of the slowest requests keep their steps.
	Slowest = 3
	// maxSpans bounds the names of spans in one endpoint.
	maxSpans = 40
)

// reservoir samples one series evenly within each bucket, so that the rare slow requests are all kept.
type reservoir struct {
	buckets map[time.Duration]*bucket // by upper bound
	slowest []*Sample                 // the slowest first
	paths   wakegraph.Paths
	spans   []*Span
	count   int
}

type bucket struct {
	count   int
	samples []*Sample
}

func upperBound(latency time.Duration) time.Duration {
	shift := max(bits.Len64(uint64(latency))-bucketBits-1, 0)
	return (latency>>shift + 1) << shift
}

// admit counts a request. It returns the sample to fill in if it is to be walked, and whether that is to keep its steps.
func (r *reservoir) admit(request Sample, random *rand.Rand) (sample *Sample, detailed bool) {
	r.count++
	if len(r.slowest) < Slowest || request.Latency > r.slowest[Slowest-1].Latency {
		sample = new(request)
		r.slowest = append(r.slowest, sample)
		slices.SortStableFunc(r.slowest, func(a, b *Sample) int { return cmp.Compare(b.Latency, a.Latency) })
		if len(r.slowest) > Slowest {
			r.place(r.slowest[Slowest].Latency, random, func() *Sample { return r.slowest[Slowest] })
			r.slowest = r.slowest[:Slowest]
		}
		return sample, true
	}
	index := r.place(request.Latency, random, func() *Sample {
		sample = new(request)
		return sample
	})
	return sample, index == 0
}

// place counts a latency in its bucket, and puts a sample there if it draws a place. It returns the place.
func (r *reservoir) place(latency time.Duration, random *rand.Rand, sample func() *Sample) int {
	bound := upperBound(latency)
	b := r.buckets[bound]
	if b == nil {
		if r.buckets == nil {
			r.buckets = map[time.Duration]*bucket{}
		}
		b = &bucket{}
		r.buckets[bound] = b
	}
	b.count++
	if len(b.samples) < perBucket {
		b.samples = append(b.samples, sample())
		return len(b.samples) - 1
	}
	index := random.IntN(b.count)
	if index < perBucket {
		b.samples[index] = sample()
	}
	return index
}

// span returns the totals for a name, or nil if there are too many names.
func (r *reservoir) span(name string, depth int) *Span {
	for _, span := range r.spans {
		if span.Name == name && span.Depth == depth {
			return span
		}
	}
	if len(r.spans) == maxSpans {
		return nil
	}
	r.spans = append(r.spans, &Span{Name: name, Depth: depth})
	return r.spans[len(r.spans)-1]
}

func (r *reservoir) series() *Series {
	sampled := &Series{Count: r.count, Spans: r.spans}
	for _, bound := range slices.Sorted(maps.Keys(r.buckets)) {
		b := r.buckets[bound]
		for _, sample := range b.samples {
			sample.Weight = float64(b.count) / float64(len(b.samples))
		}
		sampled.Samples = append(sampled.Samples, b.samples...)
		sampled.Buckets = append(sampled.Buckets, Bucket{bound, b.count})
	}
	for _, sample := range r.slowest {
		sample.Weight = 1
		sampled.merge(&Series{Samples: []*Sample{sample}, Buckets: []Bucket{{upperBound(sample.Latency), 1}}})
	}
	return sampled
}
