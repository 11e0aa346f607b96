package abtest

import (
	"fmt"
	"math"
	"testing"

	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/report"
)

func TestSeveralBenchmarksScoreTheirGeometricMean(t *testing.T) {
	var readings []trial.Reading
	for i, value := range []float64{1, 100} {
		readings = append(readings, trial.Reading{
			Quantity: report.Quantity{Name: fmt.Sprint(i), Unit: "sec/op"}, Value: value, Scored: true,
		})
	}
	got, err := OneScore(readings)
	if err != nil || len(got) != 3 || math.Abs(got[0].Value-10) > 1e-9 || !got[0].Scored || got[1].Scored || got[2].Scored {
		t.Errorf("got %+v, %v", got, err)
	}
}
