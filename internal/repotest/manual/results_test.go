package manual

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// blockMarker starts a command that does nothing, so that the shell's trace shows where each block's output begins.
const blockMarker = ": block "

// resultPatterns capture the parts of an output that are the same on every machine. Figures and severities vary.
var resultPatterns = []*regexp.Regexp{
	regexp.MustCompile(`(?m)^\s*\d+\. (?:HIGH|MEDIUM|LOW) +(\S+) +(?:\S*/)?([^\s/]+\.go):\d+`),
	regexp.MustCompile(`(?m)^\s*(Healthy|No problem found)`),
	regexp.MustCompile(`(?m)^\s*\d+\. (PROVED) +(\S+ \S+)`),
	regexp.MustCompile(`(?m)\d +(better|worse)$`),
}

func results(output string) (all []string) {
	for _, pattern := range resultPatterns {
		for _, match := range pattern.FindAllStringSubmatch(output, -1) {
			all = append(all, strings.Join(match[1:], " in "))
		}
	}
	return all
}

// missingResults lists the results that the page shows after a block, and that the block did not print.
func missingResults(p page, output string) (missing []string) {
	for i, shown := range p.blocks {
		if i == 0 || !p.blocks[i-1].isRun() || shown.language == "sh" {
			continue
		}
		_, printed, _ := strings.Cut(output, blockMarker+p.blocks[i-1].place+"\n")
		printed, _, _ = strings.Cut(printed, blockMarker)
		for _, result := range results(shown.text) {
			if !slices.Contains(results(printed), result) {
				missing = append(missing, fmt.Sprintf("%s shows %q, but the command gave %q", shown.place, result, results(printed)))
			}
		}
	}
	return missing
}

func TestShownResultsMustBePrinted(t *testing.T) {
	p := parsePage("page.md", []byte("```sh\nfirst\n```\n\n    1. HIGH  spin  spin/main.go:38   90%\n\n"+
		"```sh\nsecond\n```\n\n    wall time  -46%  0.008  better\n"))
	const spin, better = "1. MEDIUM  spin  spin/main.go:39\n", "wall time  -40%  0.01  better\n"
	for _, test := range []struct {
		first, second string
		missing       int
	}{
		{spin, better, 0},
		{"No problem found.\n", better, 1},
		{spin, "wall time  -4%  0.4  unclear\n", 1},
		{better, spin, 2},
	} {
		output := "+ " + blockMarker + p.blocks[0].place + "\n" + test.first + "+ " + blockMarker + p.blocks[2].place + "\n" + test.second
		if got := missingResults(p, output); len(got) != test.missing {
			t.Errorf("%s\nlacks %q, want %d results missing", output, got, test.missing)
		}
	}
}
