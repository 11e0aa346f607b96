// Package latency measures requests, and walks the critical paths of a bounded sample of them.
//
// A goroutine's turn counts as a request too. It lasts from when a timer was due, or a socket was readable,
// until the goroutine's next wait of that sort. A goroutine that it starts, or gives an item to, has a turn as well.
package latency

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
)

// Series is the requests of one endpoint, or the turns that begin at one site.
type Series struct {
	Name string
	// Partial is set if only some of the endpoint's requests have its name.
	Partial bool
	// Site is nil unless these are turns.
	Site *summary.Site

	Count int
	// Samples are in order of latency, the fastest first. Where few requests are as slow as one, it is among them.
	Samples []*Sample
	Buckets []Bucket
	Spans   []*Span
}

// Bucket counts the requests that took up to some time, and longer than those of the bucket before.
type Bucket struct {
	UpTo  time.Duration
	Count int
}

// Sample is one request's critical path.
type Sample struct {
	G              wakegraph.GoID
	Start, Latency time.Duration
	// Weight is the number of requests that it stands for.
	Weight  float64
	Charges []Charge
	// Steps and Spans are in order of time. Only the slowest few, and one of each bucket, have them.
	Steps []Step
	Spans []SpanTime
}

// Charge is the time that one request spent on one cause.
type Charge struct {
	Part *wakegraph.Part
	Time time.Duration
	// Steps counts the stretches that make it up.
	Steps int
}

// Step is a stretch of one request's path.
type Step struct {
	Part       *wakegraph.Part
	Start, End time.Duration
	G, Woke    wakegraph.GoID
}

// SpanTime is a task or a region inside one request.
type SpanTime struct {
	Name       string
	Depth      int
	Start, End time.Duration
}

// Span sums the tasks or regions of one name. Paths is from a sample of them.
type Span struct {
	Name  string
	Depth int
	Count int
	Total time.Duration
	Paths wakegraph.Paths
}

// Quantile returns the latency that the fraction q of the requests are at or below.
func (s *Series) Quantile(q float64) time.Duration {
	return Quantile(s.Samples, q, func(sample *Sample) time.Duration { return sample.Latency })
}

// Quantile returns a weighted quantile of some quantity of the samples, or zero if there are none.
func Quantile(samples []*Sample, q float64, of func(*Sample) time.Duration) time.Duration {
	sorted := slices.SortedFunc(slices.Values(samples), func(a, b *Sample) int { return cmp.Compare(of(a), of(b)) })
	var total float64
	for _, sample := range sorted {
		total += sample.Weight
	}
	// The rank is that of sorted[int(q*n)], as load generators have it.
	left := math.Floor(q*total + 1e-6)
	for i, sample := range sorted {
		if left -= sample.Weight; left < -1e-6 || i == len(sorted)-1 {
			return of(sample)
		}
	}
	return 0
}

// Between returns the samples from one quantile of latency to another, and at least one.
func (s *Series) Between(low, high float64) []*Sample {
	from, to := s.Quantile(low), s.Quantile(high)
	return slices.DeleteFunc(slices.Clone(s.Samples), func(sample *Sample) bool {
		return sample.Latency < from || sample.Latency > to
	})
}

// Total is the latency of all the requests, summed.
func (s *Series) Total() time.Duration {
	var total float64
	for _, sample := range s.Samples {
		total += sample.Weight * float64(sample.Latency)
	}
	return time.Duration(total)
}

// merge adds the requests of another series.
func (s *Series) merge(other *Series) {
	s.Count += other.Count
	s.Partial = s.Partial || other.Partial
	s.Samples = append(s.Samples, other.Samples...)
	slices.SortStableFunc(s.Samples, func(a, b *Sample) int { return cmp.Compare(a.Latency, b.Latency) })
	for _, bucket := range other.Buckets {
		i, found := slices.BinarySearchFunc(s.Buckets, bucket, func(a, b Bucket) int { return cmp.Compare(a.UpTo, b.UpTo) })
		if !found {
			s.Buckets = slices.Insert(s.Buckets, i, Bucket{UpTo: bucket.UpTo})
		}
		s.Buckets[i].Count += bucket.Count
	}
	for _, span := range other.Spans {
		i := slices.IndexFunc(s.Spans, func(known *Span) bool { return known.Name == span.Name && known.Depth == span.Depth })
		if i < 0 {
			s.Spans = append(s.Spans, span)
			continue
		}
		s.Spans[i].Count += span.Count
		s.Spans[i].Total += span.Total
		s.Spans[i].Paths.Parts = append(s.Spans[i].Paths.Parts, span.Paths.Parts...)
	}
}
