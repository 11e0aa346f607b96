package html

import (
	"math"
	"slices"
)

// scale maps values to shares of an axis.
type scale struct {
	low, high float64
	log       bool
}

// tick is a label on an axis.
type tick struct {
	At    float64
	Label string
}

// span is a stretch of an axis.
type span struct{ From, To float64 }

func (s span) Length() float64 { return s.To - s.From }

// around holds all the values with a margin. It is logarithmic if they differ too much to be told apart otherwise.
func around(values ...float64) scale {
	if len(values) == 0 {
		return scale{high: 1}
	}
	low, high := slices.Min(values), slices.Max(values)
	if low > 0 && high > 50*low {
		return scale{low / 1.5, high * 1.5, true}
	}
	margin := (high - low) / 14
	if margin == 0 {
		margin = max(math.Abs(high)/20, math.SmallestNonzeroFloat32)
	}
	return scale{low: low - margin, high: high + margin}
}

func (s scale) at(value float64) float64 {
	share := (value - s.low) / (s.high - s.low)
	if s.log {
		share = math.Log(value/s.low) / math.Log(s.high/s.low)
	}
	if math.IsNaN(share) {
		return 0
	}
	return min(max(share, 0), 1)
}

// ticks returns at most so many round values.
func (s scale) ticks(limit int, word func(float64) string) (ticks []tick) {
	low, high, step := s.low, s.high, roundUp((s.high-s.low)/float64(limit))
	if s.log {
		low, high = math.Log10(low), math.Log10(high)
		step = math.Ceil((high - low) / float64(limit))
	}
	for i := range limit + 1 {
		value := (math.Ceil(low/step) + float64(i)) * step
		if value > high+step/1e6 || math.IsNaN(value) {
			break
		}
		if s.log {
			value = math.Pow(10, value)
		}
		if label := word(value); len(ticks) == 0 || ticks[len(ticks)-1].Label != label {
			ticks = append(ticks, tick{s.at(value), label})
		}
	}
	return ticks
}

// roundUp returns the next of 1, 2, 5, 10 and so on.
func roundUp(x float64) float64 {
	if x <= 0 {
		return 1
	}
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, digit := range []float64{1, 2, 5} {
		if x <= digit*power*(1+1e-9) {
			return digit * power
		}
	}
	return 10 * power
}
