package bench

import (
	"io"
	"regexp"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
)

var notInName = regexp.MustCompile(`[^\pL\pN=]+`)

// Lab writes each row as a sub-benchmark of its experiment, and each further column as one of the row.
func Lab(w io.Writer, l *report.Lab) error {
	var f file
	f.heading("goos", l.Machine.OS)
	f.heading("goarch", l.Machine.Arch)
	if l.Machine.CPU != "" {
		f.heading("cpu", l.Machine.CPU)
	}
	part := func(text string) string {
		return "/" + strings.Trim(notInName.ReplaceAllString(strings.ReplaceAll(text, ",", ""), "_"), "_")
	}
	for _, e := range l.Experiments {
		for _, row := range e.Rows {
			if row.Sample == nil {
				continue
			}
			name := e.Name + part(row.Name)
			f.runs(report.Quantity{Name: name, Unit: row.Unit, HigherIsBetter: row.HigherIsBetter}, *row.Sample)
			for _, other := range row.Secondary {
				// A unit has one direction in a file, and a share is good or bad by its row.
				unit := other.Unit
				if other.HigherIsBetter && unit == report.ShareUnit {
					unit = other.Name + "-" + unit
				}
				f.runs(report.Quantity{Name: name + part(other.Name), Unit: unit, HigherIsBetter: other.HigherIsBetter},
					other.Sample)
			}
		}
	}
	return f.writeTo(w)
}
