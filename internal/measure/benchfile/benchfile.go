// Package benchfile reads the output of `go test -bench`, with or without -json, as people save it.
package benchfile

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/perf/benchfmt"
	"golang.org/x/perf/benchmath"
	"golang.org/x/perf/benchunit"

	"github.com/schedscope/schedscope/internal/report/units"
)

// maxValue keeps sums and squares of values finite.
const maxValue = 1e100

// TimeUnit is ns/op, scaled to its base unit as every unit here is.
const TimeUnit = "sec/op"

// Key names one measurement of one benchmark.
type Key struct{ Package, Name, Unit string }

// Series is every value of a Key.
type Series struct {
	Key
	Values []float64
	// Primary marks one series of each benchmark: its time, or its first unit if it reports no time.
	Primary bool
}

// File is what an output holds.
type File struct {
	Series []*Series
	CPU    string
	Failed bool // a benchmark or test failed
	// Dropped describes each result or value that could not be used.
	Dropped []string

	units benchfmt.UnitMetadataMap
}

// Parse skips whatever is not a result. It lists in Dropped the results that are damaged or not finite.
func Parse(text string) *File {
	file := &File{}
	cleaned := file.clean(unwrapJSON(strings.ReplaceAll(text, "\r", "\n")))
	known, primary := map[Key]*Series{}, map[Key]*Series{}
	reader := benchfmt.NewReader(strings.NewReader(cleaned), "")
	lines := strings.Split(cleaned, "\n")
	for reader.Scan() {
		if damaged, ok := reader.Result().(*benchfmt.SyntaxError); ok {
			file.dropLine(lines[damaged.Line-1])
		}
		result, ok := reader.Result().(*benchfmt.Result)
		if !ok {
			continue
		}
		if file.CPU == "" {
			file.CPU = result.GetConfig("cpu")
		}
		benchmark := Key{Package: result.GetConfig("pkg"), Name: result.Name.String()}
		for _, value := range result.Values {
			if math.IsNaN(value.Value) || math.Abs(value.Value) > maxValue {
				file.drop(fmt.Sprintf("Benchmark%s has %g %s", benchmark.Name, value.Value, value.Unit))
				continue
			}
			key := benchmark
			_, key.Unit = benchunit.Tidy(1, value.Unit) // the reader leaves the unit of a zero as it was
			if known[key] == nil {
				known[key] = &Series{Key: key}
				file.Series = append(file.Series, known[key])
			}
			known[key].Values = append(known[key].Values, value.Value)
			if primary[benchmark] == nil || key.Unit == TimeUnit {
				primary[benchmark] = known[key]
			}
		}
	}
	for _, series := range primary {
		series.Primary = true
	}
	file.units = reader.Units()
	return file
}

func (f *File) drop(what string) { f.Dropped = append(f.Dropped, what) }

func (f *File) dropLine(line string) {
	const maxShown = 80
	f.drop(fmt.Sprintf("%q can't be read", ansi.Truncate(strings.Join(strings.Fields(line), " "), maxShown, "…")))
}

// DroppedNote says what was left out of the output that source names, or is "" if nothing was.
func (f *File) DroppedNote(source string) string {
	const maxShown = 3
	if len(f.Dropped) == 0 {
		return ""
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(f.Dropped)))
	if len(distinct) > maxShown {
		distinct = append(distinct[:maxShown], "and more")
	}
	return fmt.Sprintf("Left out %s of %s: %s.", units.Plural(len(f.Dropped), "result"), source,
		strings.Join(distinct, "; "))
}

var (
	rateUnit = regexp.MustCompile(`(?i)/(s|sec|second|ms|us|µs|ns|min)$|^[qrt]ps$`)
	costUnit = regexp.MustCompile(`(?i)/op$|(^|[-_])(sec|s|ms|us|µs|ns|[kmg]?i?b|bytes|allocs)($|/)`)
)

// Direction says which way round a unit is judged. A `Unit NAME better=higher` line
// settles it; otherwise a rate should rise, and a time, a size or a cost per op should fall.
func (f *File) Direction(unit string) (higherIsBetter, known bool) {
	if better := f.units.GetBetter(unit); better != 0 {
		return better > 0, true
	}
	if rateUnit.MatchString(unit) {
		return true, true
	}
	return false, costUnit.MatchString(unit)
}

// Exact reports whether a `Unit NAME assume=exact` line says that the unit has no noise.
func (f *File) Exact(unit string) bool { return f.units.GetAssumption(unit) == benchmath.AssumeExact }

var procsSuffix = regexp.MustCompile(`-\d+$`)

// EndsAlike reports whether every name has the same suffix, or none: a sign of one GOMAXPROCS.
func (f *File) EndsAlike() bool {
	suffixes := map[string]bool{}
	for _, series := range f.Series {
		suffixes[procsSuffix.FindString(series.Name)] = true
	}
	return len(suffixes) == 1
}

// WithoutProcs turns "Encode-8" into "Encode". At GOMAXPROCS=1 the testing
// package adds no suffix, so what looks like one may be part of the name.
func WithoutProcs(name string) string { return procsSuffix.ReplaceAllString(name, "") }
