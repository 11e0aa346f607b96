package lab

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/interrupt"
)

// runner runs one variant once.
type runner func(context.Context, job, variant) (reading, error)

// measure runs the variants in interleaved rounds, and judges the claim. The result is fit to show even with an error.
func (e *experiment) measure(ctx context.Context, s setup, plan trial.Plan, run runner) (report.LabExperiment, error) {
	if e.open != nil {
		fixture, err := e.open(ctx, s)
		if err != nil {
			return e.abandoned(err)
		}
		defer fixture.close()
		run = within(fixture, run)
	}
	variants := e.variants(s)
	trialVariants := make([]trial.Variant, len(variants))
	for i := range variants {
		trialVariants[i] = trialVariant(&variants[i], job{Experiment: e.name, Variant: i, Setup: s}, run)
	}
	measured, err := trial.Run(ctx, trialVariants, plan)
	if err != nil {
		return e.abandoned(err)
	}

	result := e.unmeasured("")
	for i, v := range variants {
		result.Rows = append(result.Rows, v.row(measured.Series(i)))
	}
	method, found := measured.Method(), results{result.Rows, pairedTest(plan.Alpha)}
	result.Rounds, result.Seconds = method.Rounds, method.Seconds
	result.Status, result.Evidence, result.Reason = e.claim.judge(found)
	if e.remarks != nil {
		result.Remarks = append(result.Remarks, e.remarks(found)...)
	}
	if method.Stopped == report.Interrupted {
		err = interrupt.ErrInterrupted
	}
	return result, err
}

func (e *experiment) abandoned(err error) (report.LabExperiment, error) {
	if reason := skipReason(err); reason != "" {
		return e.unmeasured(reason), nil
	}
	if errors.Is(err, interrupt.ErrInterrupted) {
		return e.unmeasured(interruptedReason), err
	}
	firstLine, _, _ := strings.Cut(err.Error(), "\n")
	return e.unmeasured("It broke: " + firstLine), err
}

func within(f fixture, run runner) runner {
	return func(ctx context.Context, j job, v variant) (reading, error) {
		return f.around(ctx, j.Setup, func(s setup) (reading, error) {
			j.Setup = s
			return run(ctx, j, v)
		})
	}
}

// trialVariant marks the variant as skipped once the machine refuses it, and does not try it again.
func trialVariant(v *variant, j job, run runner) trial.Variant {
	return trial.Variant{Name: v.name, Run: func(ctx context.Context) (readings []trial.Reading, _ error) {
		started := time.Now()
		if v.skip == "" {
			got, err := run(ctx, j, *v)
			if v.skip = skipReason(err); v.skip == "" && err != nil {
				return nil, err
			}
			readings = append(readings, trial.Reading{Quantity: v.measure, Value: got.Value})
			for _, other := range got.Secondary {
				readings = append(readings, trial.Reading{Quantity: other.Quantity, Value: other.Value})
			}
		}
		// A trial needs one score that all its variants share. The rows leave it out.
		return append(readings, trial.Reading{
			Quantity: report.WallTime, Value: time.Since(started).Seconds(), Scored: true,
		}), nil
	}}
}

func (v variant) row(measured []trial.Series) report.LabRow {
	row := report.LabRow{
		Name: v.name, Measure: v.measure.Name, Unit: v.measure.Unit, HigherIsBetter: v.measure.HigherIsBetter,
		Skipped: v.skip,
	}
	for _, series := range measured {
		if v.skip != "" || series.Scored {
			continue
		}
		if sample := stats.Summarize(series.Values); series.Quantity == v.measure {
			row.Sample = &sample
		} else {
			row.Secondary = append(row.Secondary, report.LabFigure{Quantity: series.Quantity, Sample: sample})
		}
	}
	return row
}
