package lab

import (
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// claim bounds one figure, or its ratio to another. The bound is looser than
// what people quote, so that a claim which is right in spirit holds.
type claim struct {
	// text has a %s where the bound goes, as in "at least 20 times".
	text     string
	of, over cell
	unit     string // of a claim with no over
	// Exactly one bound is set, and it is above zero.
	atLeast, atMost float64
}

// cell names a row's own measure, or with a column one that is beside it.
type cell struct{ row, column string }

func (c claim) isRatio() bool { return c.over != cell{} }

func (c claim) String() string {
	side, bound := "at least", c.atLeast
	if c.atMost > 0 {
		side, bound = "at most", c.atMost
	}
	amount := units.Measured(bound, c.unit)
	switch {
	case c.isRatio():
		amount = fmt.Sprintf("%g times", bound)
	case c.unit == report.ShareUnit:
		amount = units.Percent(bound)
	case c.unit == "B":
		amount = units.Bytes(bound)
	}
	return fmt.Sprintf(c.text, side+" "+amount)
}

// judge decides only if the whole interval lies on one side of the bound.
func (c claim) judge(r results) (_ report.ClaimStatus, _ *report.Evidence, reason string) {
	for _, row := range r.rows {
		if row.Skipped != "" && (row.Name == c.of.row || row.Name == c.over.row) {
			return report.ClaimSkipped, nil, row.Skipped
		}
	}
	bound := c.atLeast + c.atMost
	evidence := r.ratio(c.of, c.over)
	if !c.isRatio() {
		evidence = r.level(c.of, bound, c.unit)
	}
	if evidence == nil {
		return report.ClaimInconclusive, nil, "A figure that the claim needs is missing or zero."
	}
	evidence.Quantity = c.quantity(r.rows)
	if c.atMost > 0 {
		evidence.AtMost = &bound
	} else {
		evidence.AtLeast = &bound
	}
	switch in := evidence.Interval; {
	case in == nil:
		return report.ClaimInconclusive, evidence, fmt.Sprintf("It takes %d rounds to decide, and this had %d.",
			r.test.MinRuns(), len(r.runs(c.of)))
	case c.atMost > 0 && in.High <= bound, c.atLeast > 0 && in.Low >= bound:
		return report.ClaimHolds, evidence, ""
	case in.Low > bound, in.High < bound:
		return report.ClaimDoesNotHold, evidence, ""
	}
	return report.ClaimInconclusive, evidence, "The interval includes the claim's bound. " +
		"More --runs or a quieter machine may decide it."
}

// quantity names the claim's figure: its measure, and the rows that it comes from.
func (c claim) quantity(rows []report.LabRow) string {
	measure := c.of.column
	if measure == "" {
		measure = rows[slices.IndexFunc(rows, func(row report.LabRow) bool { return row.Name == c.of.row })].Measure
	}
	if c.isRatio() {
		return fmt.Sprintf("%s: %q ÷ %q", measure, c.of.row, c.over.row)
	}
	return fmt.Sprintf("%s: %q", measure, c.of.row)
}

// results are an experiment's rows, and the test that they are read by.
type results struct {
	rows []report.LabRow
	test stats.Test
}

func pairedTest(alpha float64) stats.Test {
	return stats.Test{Config: stats.Config{Stat: report.Rank, Alpha: alpha}, Paired: true}
}

// sample is nil if the cell was not measured.
func (r results) sample(c cell) *report.Sample {
	for _, row := range r.rows {
		if row.Name != c.row {
			continue
		}
		if c.column == "" {
			return row.Sample
		}
		if at := slices.IndexFunc(row.Secondary, func(f report.LabFigure) bool { return f.Name == c.column }); at >= 0 {
			return &row.Secondary[at].Sample
		}
	}
	return nil
}

func (r results) runs(c cell) []float64 {
	if sample := r.sample(c); sample != nil {
		return sample.Runs
	}
	return nil
}

// ratio pairs the two cells round by round. It is nil if it can't be had.
func (r results) ratio(of, over cell) *report.Evidence {
	return r.estimate(r.runs(of), r.runs(over), 1, report.RatioUnit)
}

// level is the one-sample form of the same test: every round is paired with the bound.
func (r results) level(of cell, bound float64, unit string) *report.Evidence {
	values := r.runs(of)
	return r.estimate(values, slices.Repeat([]float64{bound}, len(values)), bound, unit)
}

func (r results) estimate(values, base []float64, scale float64, unit string) *report.Evidence {
	if len(values) == 0 || len(values) != len(base) {
		return nil
	}
	result := r.test.Compare(report.Quantity{}, base, values)
	if result.Change == nil || result.Old.Median == 0 {
		return nil
	}
	evidence := &report.Evidence{Unit: unit, Value: scale * (1 + *result.Change), Confidence: 1 - r.test.Threshold()}
	if in := result.Interval; in != nil {
		evidence.Interval = &report.Interval{Low: scale * (1 + in.Low), High: scale * (1 + in.High)}
	}
	return evidence
}

// remark puts the ratio of two rows, with its interval, into a sentence. It gives none if either is missing.
func (r results) remark(format, of, over string) []string {
	ratio := r.ratio(cell{row: of}, cell{row: over})
	if ratio == nil {
		return nil
	}
	text := units.Times(ratio.Value)
	if in := ratio.Interval; in != nil {
		text += fmt.Sprintf(" (%s to %s)", units.Times(in.Low), units.Times(in.High))
	}
	return []string{fmt.Sprintf(format, text)}
}
