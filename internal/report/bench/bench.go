// Package bench writes the raw runs of a document in Go's benchmark format, for benchstat.
package bench

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// Comparison labels the two sides with the key "side", for `benchstat -col side`.
func Comparison(w io.Writer, c *report.Comparison) error {
	if c.Method == nil {
		return errors.New("two diagnoses have no runs to write as benchmarks. Choose another --format")
	}
	var results []report.Result
	for _, result := range c.Results {
		results = append(append(results, result), result.Secondary...)
	}
	var f file
	f.heading("side", "old")
	for _, result := range results {
		f.runs(result.Quantity, result.Old)
	}
	f.heading("side", "new")
	for _, result := range results {
		f.runs(result.Quantity, result.New)
	}
	return f.writeTo(w)
}

// Tune labels the sweep's variants with the key "setting". The default is first, so that benchstat takes it as the base.
func Tune(w io.Writer, t *report.Tune) error {
	var f file
	for _, first := range []bool{true, false} {
		for _, variant := range t.Variants {
			if variant.Default != first {
				continue
			}
			f.heading("setting", variant.Name)
			f.runs(t.Score, variant.Sample)
			for _, other := range variant.Secondary {
				f.runs(other.Quantity, other.Sample)
			}
		}
	}
	return f.writeTo(w)
}

type file struct {
	text   strings.Builder
	higher []string // the units that have been declared so
}

func (f *file) heading(key, value string) {
	fmt.Fprintf(&f.text, "%s: %s\n", key, units.Printable(value))
}

func (f *file) runs(quantity report.Quantity, sample report.Sample) {
	unit := oneWord(quantity.Unit)
	if quantity.HigherIsBetter && !slices.Contains(f.higher, unit) {
		f.higher = append(f.higher, unit)
		fmt.Fprintf(&f.text, "Unit %s better=higher\n", unit)
	}
	name := []rune(oneWord(quantity.Name))
	if len(name) > 0 {
		name[0] = unicode.ToUpper(name[0]) // the format allows no lower-case letter after "Benchmark"
	}
	for _, value := range sample.Runs {
		fmt.Fprintf(&f.text, "Benchmark%s 1 %v %s\n", string(name), value, unit)
	}
}

func oneWord(text string) string { return strings.Join(strings.Fields(units.Printable(text)), "_") }

func (f *file) writeTo(w io.Writer) error {
	_, err := io.WriteString(w, f.text.String())
	return err
}
