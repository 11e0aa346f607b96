package benchfile

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// maxLineLength is above any result, and below what benchfmt refuses.
const maxLineLength = 16 << 10

const measurement = `[-+]?(?:[\d.]+(?:[eE][-+]?\d+)?|NaN|Inf)\s+\S+`

// Each may follow a prefix, such as a CI log's time stamp.
var (
	wholeResult = regexp.MustCompile(`(?:^|\s)(Benchmark\S*)\s+(\d+(?:\s+` + measurement + `)+)$`)
	// A benchmark that prints tears its line in two: the name comes before its output, and the figures after.
	tornName    = regexp.MustCompile(`(?:^|\s)(Benchmark\S*) *\t`)
	tornFigures = regexp.MustCompile(`(?:^|\s)(\d+(?:\t *` + measurement + `)+)$`)
	heading     = regexp.MustCompile(`(?:^|\s)(pkg: \S+|cpu: .+|Unit \S+(?: \w+=\w+)+)$`)
	// resultLike is a line that was probably meant as a result.
	resultLike = regexp.MustCompile(`Benchmark\S*\s+\d+\s+[-+\d]|\d ns/op\b`)
	failure    = regexp.MustCompile(`(?:^|\s)(?:--- FAIL|FAIL\t)`)
)

// clean keeps only the lines of the benchmark format, each whole and without a prefix.
// It records in the file whether anything failed, and what looks like a result but can't be read.
func (f *File) clean(text string) string {
	var kept strings.Builder
	pending := "" // a name whose figures are still to come
	abandonPending := func() {
		if pending != "" {
			f.drop(pending + " has no figures")
		}
		pending = ""
	}
	for line := range strings.Lines(text) {
		tooLong := len(line) > maxLineLength
		line = strings.TrimRight(ansi.Strip(line[:min(len(line), maxLineLength)]), " \r\n")
		if found := wholeResult.FindStringSubmatch(strings.TrimSpace(line)); found != nil && !tooLong {
			abandonPending()
			kept.WriteString(found[1] + " " + found[2] + "\n")
		} else if failure.MatchString(line) {
			pending, f.Failed = "", true
		} else if found := tornName.FindStringSubmatch(line); found != nil {
			abandonPending()
			pending = found[1]
		} else if found := tornFigures.FindStringSubmatch(line); found != nil && pending != "" && !tooLong {
			kept.WriteString(pending + " " + found[1] + "\n")
			pending = ""
		} else if found := heading.FindStringSubmatch(line); found != nil && !tooLong {
			kept.WriteString(found[1] + "\n")
		} else if resultLike.MatchString(line) {
			f.dropLine(line)
		}
	}
	abandonPending()
	return kept.String()
}

// unwrapJSON replaces the events of `go test -json` with the output that they
// carry. An event may hold part of a line, and those of packages interleave.
func unwrapJSON(text string) string {
	var plain strings.Builder
	var packages []*strings.Builder
	byName := map[string]*strings.Builder{}
	for line := range strings.Lines(text) {
		var event struct{ Action, Package, Output string }
		start := strings.IndexByte(line, '{')
		if start < 0 || json.Unmarshal([]byte(line[start:]), &event) != nil || event.Action == "" {
			plain.WriteString(line)
			continue
		}
		if byName[event.Package] == nil {
			byName[event.Package] = new(strings.Builder)
			packages = append(packages, byName[event.Package])
		}
		byName[event.Package].WriteString(event.Output)
	}
	for _, output := range packages {
		plain.WriteString("\n" + output.String())
	}
	return plain.String()
}
