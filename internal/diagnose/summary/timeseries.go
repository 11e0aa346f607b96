package summary

import "time"

const (
	seriesParts = 64
	// A part starts at 2^20 ns, about a millisecond, and doubles as the recording grows.
	finestPart = 20
)

// TimeSeries says roughly when something happened. It sums an amount over at most
// 64 equal parts of a recording. The zero value is empty.
type TimeSeries struct {
	parts     *[seriesParts]int64
	doublings uint8
}

// Add counts an amount at one time.
func (c *TimeSeries) Add(at time.Duration, amount int64) {
	part := uint64(at) >> (finestPart + c.doublings)
	if part >= seriesParts || c.parts == nil {
		part = c.reach(at)
	}
	c.parts[part] += amount
}

// AddSpan counts each nanosecond between two times.
func (c *TimeSeries) AddSpan(from, to time.Duration) {
	shift := (finestPart + c.doublings) & 63
	if part := uint64(to) >> shift; part == uint64(from)>>shift && part < seriesParts && c.parts != nil {
		c.parts[part] += int64(to - from)
		return
	}
	c.reach(to)
	for from, step := max(from, 0), c.Step(); from < to; {
		length := min(step-from%step, to-from)
		c.parts[from/step] += int64(length)
		from += length
	}
}

// Merge adds all that other holds.
func (c *TimeSeries) Merge(other TimeSeries) {
	if other.parts == nil {
		return
	}
	for c.reach(0); c.doublings < other.doublings; {
		c.double()
	}
	for i, amount := range other.parts {
		c.parts[i>>(c.doublings-other.doublings)] += amount
	}
}

// Step is the length of a part.
func (c TimeSeries) Step() time.Duration { return 1 << (finestPart + c.doublings) }

// Parts divides a whole recording of that length. It returns nil if nothing was added.
func (c TimeSeries) Parts(length time.Duration) (parts []int64, step time.Duration) {
	if c.parts == nil {
		return nil, 0
	}
	var whole TimeSeries
	whole.Merge(c)
	last := whole.reach(length)
	return whole.parts[:last+1], whole.Step()
}

// reach makes room for a time, and returns its part.
func (c *TimeSeries) reach(at time.Duration) uint64 {
	if c.parts == nil {
		c.parts = new([seriesParts]int64)
	}
	for at/c.Step() >= seriesParts {
		c.double()
	}
	return uint64(max(at, 0) / c.Step())
}

func (c *TimeSeries) double() {
	for i := range seriesParts / 2 {
		c.parts[i] = c.parts[2*i] + c.parts[2*i+1]
	}
	clear(c.parts[seriesParts/2:])
	c.doublings++
}
