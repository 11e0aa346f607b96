package frozen

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add what is new to the lists in testdata")

// holdTo fails for a line of the file that is no longer true, and for one that it lacks.
func holdTo(t *testing.T, file string, current []string) {
	t.Helper()
	promised := strings.FieldsFunc(string(readFile(t, file)), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range promised {
		if !slices.Contains(current, line) {
			t.Errorf("users rely on this, and it has changed or gone: %s", line)
		}
	}
	if *update {
		all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(promised, current))))
		if err := os.WriteFile(file, []byte(strings.Join(all, "\n")+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		return
	}
	for _, line := range current {
		if !slices.Contains(promised, line) {
			t.Errorf("this is new. If it is to stay for good, run the test with -update: %s", line)
		}
	}
}
