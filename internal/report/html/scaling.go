package html

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
	"github.com/schedscope/schedscope/internal/report/units"
)

// scaling is performance against GOMAXPROCS, with a curve for each choice of the other settings.
type scaling struct {
	X, Y         []tick
	Default      float64
	Curves       []curve
	HasIntervals bool
}

type curve struct {
	Name   string
	Style  int
	Points []point
}

type point struct {
	X, Y     float64
	Label    string
	Interval *span
	Previous *point
}

// curveStyles is the number of colours and dashes in the style sheet.
const curveStyles = 5

// scalingOf returns nil unless the sweep varied GOMAXPROCS.
func scalingOf(t *report.Tune) *scaling {
	gain := func(change float64) float64 { return table.Gain(t.Score, change) }
	variants := slices.DeleteFunc(slices.Clone(t.Variants), func(v report.Variant) bool {
		return v.GOMAXPROCS <= 0 || v.Judgement != nil && (v.Change == nil || *v.Change <= -1)
	})
	slices.SortStableFunc(variants, func(a, b report.Variant) int { return cmp.Compare(a.GOMAXPROCS, b.GOMAXPROCS) })
	if len(variants) == 0 || variants[0].GOMAXPROCS == variants[len(variants)-1].GOMAXPROCS {
		return nil
	}
	gainOf := func(v report.Variant) float64 {
		if v.Judgement == nil {
			return 1
		}
		return gain(*v.Change)
	}
	best := 1.0
	for _, v := range variants {
		best = max(best, gainOf(v))
	}
	x, y := scale{
		float64(variants[0].GOMAXPROCS), float64(variants[len(variants)-1].GOMAXPROCS), true,
	}, scale{high: 1.2 * best}
	margin := math.Pow(x.high/x.low, 0.07)
	x.low, x.high = x.low/margin, x.high*margin

	s := &scaling{Y: y.ticks(6, func(gain float64) string { return trimZeros(units.Times(gain)) }), Default: 1 - y.at(1)}
	for _, v := range variants {
		p := point{X: x.at(float64(v.GOMAXPROCS)), Y: 1 - y.at(gainOf(v)), Label: v.Name + ": " + units.Times(gainOf(v))}
		if j := v.Judgement; j != nil && j.Interval != nil {
			s.HasIntervals = true
			p.Interval = &span{1 - y.at(gain(max(j.Interval.Low, -1))), 1 - y.at(gain(j.Interval.High))}
		}
		if len(s.X) == 0 || p.X-s.X[len(s.X)-1].At > 0.06 {
			s.X = append(s.X, tick{p.X, strconv.Itoa(v.GOMAXPROCS)})
		}
		others := maps.Clone(v.Setting)
		delete(others, "GOMAXPROCS")
		s.add(cmp.Or(others.String(), "no other setting"), p)
	}
	return s
}

func (s *scaling) add(name string, p point) {
	i := slices.IndexFunc(s.Curves, func(c curve) bool { return c.Name == name })
	if i < 0 {
		i, s.Curves = len(s.Curves), append(s.Curves, curve{Name: name, Style: len(s.Curves) % curveStyles})
	} else {
		p.Previous = &s.Curves[i].Points[len(s.Curves[i].Points)-1]
	}
	s.Curves[i].Points = append(s.Curves[i].Points, p)
}
