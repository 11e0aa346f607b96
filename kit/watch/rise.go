package watch

import "slices"

// A point is a value at a time, in seconds.
type point struct{ at, value float64 }

// A rise is a straight line up, with the range of its slope.
type rise struct{ level, slope, slowest, fastest float64 }

const (
	// The points are cut into this many stretches. A leak gains from each to the
	// next. A step gains once or twice, and a saw-tooth loses somewhere.
	stretches = 5
	// No gain may be more than this many times the overall slope, or less than its inverse.
	maxSlopeRatio = 3
	// The rise is over if the last few points lie below the line by a stretch's gain.
	lastPoints = 3
)

// steadyRise fits a line to points that rise throughout, and gives its level at the time now.
// The fit is Theil and Sen's, the median of the slopes between pairs, which ignores spikes.
func steadyRise(points []point, now float64) (rise, bool) {
	var gains []float64
	var before point
	for i := range stretches {
		middle := medianPoint(points[i*len(points)/stretches : (i+1)*len(points)/stretches])
		if i > 0 {
			gains = append(gains, slope(before, middle))
		}
		before = middle
	}
	r := rise{slowest: slices.Min(gains), fastest: slices.Max(gains)}
	if r.slowest <= 0 {
		return rise{}, false
	}

	var slopes, levels []float64
	// Pairs are whole stretches apart. Nearer ones say little, and tie at 0 for a count that rises slowly.
	apart := len(points) / stretches
	for i, p := range points {
		for j := i + apart; j < len(points); j += apart {
			slopes = append(slopes, slope(p, points[j]))
		}
	}
	r.slope = median(slopes)
	for _, p := range points {
		levels = append(levels, p.value+r.slope*(now-p.at))
	}
	r.level = median(levels)

	even := r.slowest*maxSlopeRatio >= r.slope && r.fastest <= r.slope*maxSlopeRatio
	goesOn := r.level-median(levels[len(levels)-lastPoints:]) < r.slope*(now-points[0].at)/stretches
	r.slowest, r.fastest = min(r.slowest, r.slope), max(r.fastest, r.slope)
	return r, even && goesOn
}

func slope(from, to point) float64 { return (to.value - from.value) / (to.at - from.at) }

func medianPoint(points []point) point {
	values := make([]float64, len(points))
	for i, p := range points {
		values[i] = p.value
	}
	return point{points[len(points)/2].at, median(values)}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
