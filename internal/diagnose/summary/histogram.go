package summary

import (
	"math"
	"math/bits"
	"slices"
	"time"
)

// stepBits gives 8 buckets to each doubling, so a quantile is off by at most 1/16.
const stepBits = 3

// Histogram summarises durations. The zero value is empty.
type Histogram struct {
	Count    int
	Sum      time.Duration
	Min, Max time.Duration

	first   int // the bucket that buckets[0] counts
	buckets []int
}

// Add records one duration. A negative one counts as zero.
func (h *Histogram) Add(d time.Duration) { h.AddN(d, 1) }

// AddN records n equal durations.
func (h *Histogram) AddN(d time.Duration, n int) {
	d = max(d, 0)
	h.count(bucketOf(d), n)
	h.total(n, d*time.Duration(n), d, d)
}

// Merge adds all that other holds.
func (h *Histogram) Merge(other Histogram) {
	if other.Count == 0 {
		return
	}
	for i, n := range other.buckets {
		h.count(other.first+i, n)
	}
	h.total(other.Count, other.Sum, other.Min, other.Max)
}

// Mean is zero for an empty histogram.
func (h Histogram) Mean() time.Duration { return h.Sum / time.Duration(max(h.Count, 1)) }

// Quantile returns the duration that the fraction q of all are at or below.
func (h Histogram) Quantile(q float64) time.Duration {
	rank := max(int(math.Ceil(q*float64(h.Count))), 1)
	for i, n := range h.buckets {
		if rank -= n; rank <= 0 {
			return min(max(middleOf(h.first+i), h.Min), h.Max)
		}
	}
	return h.Max
}

// Above counts the durations in buckets past that of d.
func (h Histogram) Above(d time.Duration) int {
	total := 0
	for _, n := range h.buckets[min(max(bucketOf(d)+1-h.first, 0), len(h.buckets)):] {
		total += n
	}
	return total
}

func (h *Histogram) total(n int, sum, lowest, highest time.Duration) {
	if h.Count == 0 || lowest < h.Min {
		h.Min = lowest
	}
	h.Count, h.Sum, h.Max = h.Count+n, h.Sum+sum, max(h.Max, highest)
}

func (h *Histogram) count(bucket, n int) {
	switch {
	case h.buckets == nil:
		h.first, h.buckets = bucket, []int{0}
	case bucket < h.first:
		h.first, h.buckets = bucket, slices.Concat(make([]int, h.first-bucket), h.buckets)
	case bucket >= h.first+len(h.buckets):
		h.buckets = append(h.buckets, make([]int, bucket-h.first-len(h.buckets)+1)...)
	}
	h.buckets[bucket-h.first] += n
}

func bucketOf(d time.Duration) int {
	shift := max(bits.Len64(uint64(d))-stepBits-1, 0)
	return shift<<stepBits + int(d>>shift)
}

func middleOf(bucket int) time.Duration {
	shift := max(bucket>>stepBits-1, 0)
	return time.Duration(bucket-shift<<stepBits)<<shift + 1<<shift/2
}
