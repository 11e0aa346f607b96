package target

import (
	"regexp"
	"slices"
	"strings"
)

// goflagsWord splits GOFLAGS as the go command does: quotes count only around a whole word, and nothing is escaped.
var goflagsWord = regexp.MustCompile(`'([^']*)'|"([^"]*)"|(\S+)`)

// splitFlags returns each flag in GOFLAGS without its dashes.
func splitFlags(goflags string) (flags []string) {
	for _, word := range goflagsWord.FindAllStringSubmatch(goflags, -1) {
		flags = append(flags, strings.TrimLeft(word[1]+word[2]+word[3], "-"))
	}
	return flags
}

func flagValues(goflags, name string) (values []string) {
	for _, flag := range splitFlags(goflags) {
		if value, ok := strings.CutPrefix(flag, name+"="); ok {
			values = append(values, value)
		}
	}
	return values
}

// forwarded are the flags that `go test` hands to a test binary, less those that select what runs or write files.
var forwarded = []string{
	"benchmem", "benchtime", "count", "cpu", "failfast", "fullpath", "parallel", "short", "shuffle", "skip", "timeout", "v",
}

// testFlags returns the flags in GOFLAGS that are for a test binary, as it spells them.
func testFlags(goflags string) (flags []string) {
	for _, flag := range splitFlags(goflags) {
		flag = strings.TrimPrefix(flag, "test.")
		if name, _, _ := strings.Cut(flag, "="); slices.Contains(forwarded, name) {
			flags = append(flags, "-test."+flag)
		}
	}
	return flags
}
