package report

import (
	"testing"

	"pgregory.net/rapid"

	_ "github.com/schedscope/schedscope/internal/repotest/seeded"
)

func TestPruningKeepsTotals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		whole := NewProfileBuilder(ProfileMeasure{Name: CPUMeasure}, ProfileMeasure{Name: DelayMeasure})
		var totals [2]int64
		for _, stack := range rapid.SliceOf(rapid.StringMatching("[a-c]{1,6}")).Draw(t, "stacks") {
			call, measure, amount := -1, rapid.IntRange(0, 1).Draw(t, "measure"), rapid.Int64Range(1, 9).Draw(t, "amount")
			for _, name := range stack {
				call = whole.Call(call, Frame{Function: string(name)})
			}
			whole.Measures[measure].Values[call] += amount
			totals[measure] += amount
		}
		most := rapid.IntRange(0, 20).Draw(t, "most")
		pruned, kept := whole.Pruned(most), 0
		for i, frame := range pruned.Calls {
			if pruned.Frames[frame].Function != SmallerCalls {
				kept++
			}
			totals[0] -= pruned.Measures[0].Values[i]
			totals[1] -= pruned.Measures[1].Values[i]
		}
		if err := pruned.check(); err != nil || totals != [2]int64{} || kept > 2*most ||
			kept+pruned.Dropped != len(whole.Calls) {
			t.Fatalf("%v: lost %v, kept %d and dropped %d of %d", err, totals, kept, pruned.Dropped, len(whole.Calls))
		}
	})
}
