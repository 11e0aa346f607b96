package summary

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	_ "github.com/schedscope/schedscope/internal/repotest/seeded"
)

func TestATimeSeriesHasEachSpanInItsParts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		length := rapid.Int64Range(1, int64(100*time.Hour)).Draw(t, "length")
		spans := rapid.SliceOfN(rapid.SliceOfN(rapid.Int64Range(0, length), 2, 2), 1, 20).Draw(t, "spans")
		var halves [2]TimeSeries
		for i, span := range spans {
			halves[i%2].AddSpan(time.Duration(slices.Min(span)), time.Duration(slices.Max(span)))
		}
		halves[0].Merge(halves[1])
		parts, step := halves[0].Parts(time.Duration(length))
		if len(parts) > seriesParts || int64(len(parts))*int64(step) <= length {
			t.Fatalf("%d parts of %v", len(parts), step)
		}
		for i, got := range parts {
			from, want := int64(i)*int64(step), int64(0)
			for _, span := range spans {
				want += max(min(slices.Max(span), from+int64(step))-max(slices.Min(span), from), 0)
			}
			if got != want {
				t.Fatalf("part %d has %d, want %d", i, got, want)
			}
		}
	})
}
