package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// pair is one unit of one benchmark on both sides.
type pair struct {
	report.Quantity
	before, after  []float64
	primary, exact bool
}

// noisy reports whether the pair could differ by chance, and in a way of its own: B/s only mirrors the time.
func (p pair) noisy() bool {
	varies := func(values []float64) bool { return slices.Min(values) != slices.Max(values) }
	return !p.exact && p.Unit != "B/s" && (varies(p.before) || varies(p.after))
}

// judgeBenchmarks gives a result for each pair. The test is corrected for the benchmarks alone, so that
// -benchmem costs their times no power. Other units that are noisy are a second family, corrected among themselves.
func judgeBenchmarks(pairs []pair, test stats.Test) []report.Result {
	secondary := test
	secondary.Comparisons = max(test.Comparisons, count(pairs, func(p pair) bool { return !p.primary && p.noisy() }))
	results := make([]report.Result, len(pairs))
	for i, p := range pairs {
		switch {
		case p.exact:
			results[i] = test.Exact(p.Quantity, p.before, p.after)
		case !p.primary && p.noisy():
			results[i] = secondary.Compare(p.Quantity, p.before, p.after)
		default:
			results[i] = test.Compare(p.Quantity, p.before, p.after)
		}
	}
	for i, result := range results {
		if pairs[i].primary && result.Verdict == report.Worse {
			others := slices.DeleteFunc(slices.Clone(results), func(r report.Result) bool {
				return r.Name != result.Name || r.Unit == result.Unit
			})
			results[i].Causes = causes(result, others, test.Config)
		}
	}
	return results
}

func count[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}

// noteUnmatched names the benchmarks that only one side has, so that a lost one does not pass unseen.
func noteUnmatched(document *report.Comparison, side string, names []string, pairs []pair) {
	compared := map[string]bool{}
	for _, p := range pairs {
		compared[p.Name] = true
	}
	names = slices.DeleteFunc(names, func(name string) bool { return compared[name] })
	if len(names) > 0 {
		document.Notes = append(document.Notes, fmt.Sprintf("Only in %s, so not compared: %s.", side, someOf(names)))
	}
}

// noteUnmatchedUnits names the units that only one side has of a benchmark that both have.
func noteUnmatchedUnits(document *report.Comparison, side string, measured []report.Quantity, pairs []pair) {
	compared := map[string][]string{}
	for _, p := range pairs {
		compared[p.Name] = append(compared[p.Name], p.Unit)
	}
	var lone []string
	for _, q := range measured {
		if shared := compared[q.Name]; len(shared) > 0 && !slices.Contains(shared, q.Unit) {
			lone = append(lone, q.Unit+" of "+q.Name)
		}
	}
	noteUnmatched(document, side, lone, nil)
}

func someOf(names []string) string {
	const shown = 5
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if len(names) > shown {
		return fmt.Sprintf("%s and %s more", strings.Join(names[:shown], ", "), units.Count(len(names)-shown))
	}
	return strings.Join(names, ", ")
}
