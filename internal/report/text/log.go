package text

import (
	"math"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// sparklines draws each series of a scheduler log from zero to its highest value, and idle Ps up to all of them.
func (p *page) sparklines(d *report.Diagnosis) {
	const nameWidth, cells = 13, 44
	p.line(paint(strong, "Over time"))
	for _, series := range d.Timeline {
		if len(series.Values) == 0 {
			continue
		}
		low, high := slices.Min(series.Values), slices.Max(series.Values)
		top, extent := high, units.Count(int(math.Round(low)))
		if series.Name == report.IdleProcsSeries {
			top = max(high, float64(d.Totals.GOMAXPROCS))
		}
		if high > low {
			extent += " to " + units.Count(int(math.Round(high)))
		}
		p.line(indent, paint(plain, series.Name).padded(nameWidth), paint(accent, sparkline(series.Values, top, cells)),
			"  ", paint(plain, extent))
	}
}

// sparkline shows the highest of the values that share a cell, and keeps the lowest mark for zero.
func sparkline(values []float64, top float64, cells int) string {
	marks := []rune("▁▂▃▄▅▆▇█")
	cells = min(cells, len(values))
	var line strings.Builder
	for cell := range cells {
		level := 0
		if value := slices.Max(values[cell*len(values)/cells : (cell+1)*len(values)/cells]); value > 0 {
			level = int(math.Ceil(value / top * float64(len(marks)-1)))
		}
		line.WriteRune(marks[min(level, len(marks)-1)])
	}
	return line.String()
}
