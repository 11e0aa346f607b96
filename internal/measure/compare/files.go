package compare

import (
	"fmt"
	"maps"
	"slices"

	"github.com/schedscope/schedscope/internal/measure/benchfile"
	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// manyBenchmarks seldom all move one way because of one change to the code.
const manyBenchmarks = 8

func compareFiles(document *report.Comparison, before, after *benchfile.File, options Options) error {
	note := func(format string, args ...any) {
		document.Notes = append(document.Notes, fmt.Sprintf(format, args...))
	}
	label := labeller(before, after)
	pairs := match(before, after, label)
	if len(pairs) == 0 && before.EndsAlike() && after.EndsAlike() {
		full := label
		label = func(key benchfile.Key) string { return benchfile.WithoutProcs(full(key)) }
		pairs = match(before, after, label)
		note("The names end differently, so the two files seem to have run at different GOMAXPROCS. " +
			"They were matched without that ending.")
	}
	if len(pairs) == 0 {
		return fmt.Errorf("%s and %s have no benchmark in common. The first has %s, and the second %s",
			document.Old, document.New, someOf(labels(before, label)), someOf(labels(after, label)))
	}

	guessed := map[string]bool{}
	for i, p := range pairs {
		if max(len(p.before), len(p.after)) > stats.MaxRuns {
			return fmt.Errorf("%s has more than %s runs in one file. Compare fewer", p.Name, units.Count(stats.MaxRuns))
		}
		higher, known := after.Direction(p.Unit)
		if !known {
			higher, known = before.Direction(p.Unit)
		}
		pairs[i].HigherIsBetter = higher || !known && options.Workload.HigherIsBetter
		if !known && !options.Workload.HigherIsBetter {
			guessed[p.Unit] = true
		}
	}
	test := stats.Test{
		Config: options.Plan.Config, Comparisons: max(count(pairs, func(p pair) bool { return p.primary }), 1),
	}
	method := test.Method()
	document.Results, document.Method = judgeBenchmarks(pairs, test), &method

	var short []string
	for _, p := range pairs {
		if !p.exact && !test.CanReject(len(p.before), len(p.after)) {
			short = append(short, p.Name)
		}
	}
	advice := fmt.Sprintf("With %s, it takes %d runs of each: use `go test -count %d` or more.",
		units.Plural(test.Comparisons, "benchmark"), method.MinRuns, method.MinRuns)
	if len(short) == len(pairs) {
		document.Inconclusive = "Too few runs for anything to be significant. " + advice
	} else if len(short) > 0 {
		note("Too few runs to be significant: %s. %s", someOf(short), advice)
	}
	noteUnmatched(document, document.Old, labels(before, label), pairs)
	noteUnmatched(document, document.New, labels(after, label), pairs)
	noteUnmatchedUnits(document, document.Old, quantities(before, label), pairs)
	noteUnmatchedUnits(document, document.New, quantities(after, label), pairs)
	if len(guessed) > 0 {
		note("Lower was taken as better for %s. If it is not, use --higher-is-better, "+
			"or add a line `Unit NAME better=higher`.", someOf(slices.Collect(maps.Keys(guessed))))
	}
	noteConditions(document, before, after)
	return nil
}

// noteConditions says what, other than the code, may lie behind the results.
func noteConditions(document *report.Comparison, before, after *benchfile.File) {
	for _, note := range []string{before.DroppedNote(document.Old), after.DroppedNote(document.New)} {
		if note != "" {
			document.Notes = append(document.Notes, note)
		}
	}
	if before.Failed {
		document.Notes = append(document.Notes, "A test or benchmark failed in "+document.Old+".")
	}
	if after.Failed {
		document.Notes = append(document.Notes, "A test or benchmark failed in "+document.New+".")
	}
	if before.CPU != after.CPU && before.CPU != "" && after.CPU != "" {
		document.Notes = append(document.Notes, fmt.Sprintf("The files come from different CPUs, %s and %s, "+
			"so a change may be the machine's.", before.CPU, after.CPU))
	}
	times := slices.DeleteFunc(slices.Clone(document.Results), func(r report.Result) bool {
		return r.Unit != benchfile.TimeUnit
	})
	rose := count(times, func(r report.Result) bool { return r.New.Median > r.Old.Median })
	fell := count(times, func(r report.Result) bool { return r.New.Median < r.Old.Median })
	if len(times) >= manyBenchmarks && max(rose, fell)*10 >= len(times)*9 &&
		(document.Has(report.Worse) || document.Has(report.Better)) {
		document.Notes = append(document.Notes, "Nearly every benchmark moved the same way, as they would "+
			"if the machine's speed changed between the two files. --base runs both versions in turn, which cancels that.")
	}
}

// labeller names a benchmark with its package only if a file has that name in several.
func labeller(files ...*benchfile.File) func(benchfile.Key) string {
	ambiguous := map[string]bool{}
	for _, file := range files {
		packageOf := map[string]string{}
		for _, series := range file.Series {
			if other, seen := packageOf[series.Name]; seen && other != series.Package {
				ambiguous[series.Name] = true
			}
			packageOf[series.Name] = series.Package
		}
	}
	return func(key benchfile.Key) string {
		if ambiguous[key.Name] && key.Package != "" {
			return key.Package + "." + key.Name
		}
		return key.Name
	}
}

func labels(file *benchfile.File, label func(benchfile.Key) string) (names []string) {
	for _, series := range file.Series {
		names = append(names, label(series.Key))
	}
	return names
}

func quantities(file *benchfile.File, label func(benchfile.Key) string) (all []report.Quantity) {
	for _, series := range file.Series {
		all = append(all, report.Quantity{Name: label(series.Key), Unit: series.Unit})
	}
	return all
}

func match(before, after *benchfile.File, label func(benchfile.Key) string) (pairs []pair) {
	later := map[report.Quantity][]float64{}
	for _, series := range after.Series {
		later[report.Quantity{Name: label(series.Key), Unit: series.Unit}] = series.Values
	}
	for _, series := range before.Series {
		quantity := report.Quantity{Name: label(series.Key), Unit: series.Unit}
		if values, ok := later[quantity]; ok {
			pairs = append(pairs, pair{
				quantity, series.Values, values, series.Primary, before.Exact(series.Unit) || after.Exact(series.Unit),
			})
		}
	}
	return pairs
}
