package benchfile

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// longestLine is above any result, and below what benchfmt refuses.
const longestLine = 16 << 10

const measurement = `[-+]?(?:[\d.]+(?:[eE][-+]?\d+)?|NaN|Inf)\s+[^\s\d]\S*`

// Each may follow a prefix, such as a CI log's time stamp.
var (
	wholeResult = regexp.MustCompile(`(?:^|\s)(Benchmark\S*)\s+(\d+(?:\s+` + measurement + `)+)$`)
	// A benchmark that prints tears its line in two: the name comes before its output, and the figures after.
	tornName    = regexp.MustCompile(`(?:^|\s)(Benchmark\S*) *\t`)
	tornFigures = regexp.MustCompile(`(?:^|\s)(\d+(?:\t *` + measurement + `)+)$`)
	heading     = regexp.MustCompile(`(?:^|\s)(pkg: \S+|cpu: .+|Unit \S+(?: \w+=\w+)+)$`)
	failure     = regexp.MustCompile(`(?:^|\s)(?:--- FAIL|FAIL\t)`)
)

// clean keeps only the lines of the benchmark format, each whole and without a prefix.
func clean(text string) (cleaned string, failed bool) {
	var kept strings.Builder
	pending := ""
	for line := range strings.Lines(text) {
		if len(line) > longestLine {
			continue
		}
		line = strings.TrimRight(ansi.Strip(line), " \r\n")
		if found := wholeResult.FindStringSubmatch(strings.TrimSpace(line)); found != nil {
			kept.WriteString(found[1] + " " + found[2] + "\n")
			pending = ""
		} else if failure.MatchString(line) {
			pending, failed = "", true
		} else if found := tornName.FindStringSubmatch(line); found != nil {
			pending = found[1]
		} else if found := tornFigures.FindStringSubmatch(line); found != nil && pending != "" {
			kept.WriteString(pending + " " + found[1] + "\n")
			pending = ""
		} else if found := heading.FindStringSubmatch(line); found != nil {
			kept.WriteString(found[1] + "\n")
		}
	}
	return kept.String(), failed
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
