package abtest

import (
	"context"
	"errors"
	"slices"

	"github.com/aclements/go-moremath/stats"

	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/report"
)

// WithOneScore scores several benchmarks by their geometric mean, because one setting has to serve them all.
func WithOneScore(source Source) Source {
	var score report.Quantity // from the first run: a benchmark's name may depend on GOMAXPROCS
	return func(name string, setting report.Setting) trial.Variant {
		variant := source(name, setting)
		return trial.Variant{Name: name, Run: func(ctx context.Context) ([]trial.Reading, error) {
			readings, err := variant.Run(ctx)
			if err != nil {
				return nil, err
			}
			if readings, err = OneScore(readings); err != nil {
				return nil, err
			}
			at := slices.IndexFunc(readings, func(r trial.Reading) bool { return r.Scored })
			if score == (report.Quantity{}) {
				score = readings[at].Quantity
			}
			if readings[at].Unit != score.Unit {
				return nil, errors.New("scored another unit than an earlier run did")
			}
			readings[at].Quantity = score
			return readings, nil
		}}
	}
}

// OneScore is WithOneScore for the readings of one run.
func OneScore(readings []trial.Reading) ([]trial.Reading, error) {
	scored := slices.DeleteFunc(slices.Clone(readings), func(r trial.Reading) bool { return !r.Scored })
	if len(scored) == 1 {
		return readings, nil
	}
	var values []float64
	for _, reading := range scored {
		if reading.Unit != scored[0].Unit || reading.Value <= 0 {
			return nil, errors.New("ran benchmarks that can't be averaged, since they don't all report a time. " +
				"Narrow --bench, or choose a number with --metric")
		}
		values = append(values, reading.Value)
	}
	mean := trial.Reading{Quantity: scored[0].Quantity, Value: stats.GeoMean(values), Scored: true}
	mean.Name = "geometric mean of the benchmarks"
	for i := range readings {
		readings[i].Scored = false
	}
	return append([]trial.Reading{mean}, readings...), nil
}
