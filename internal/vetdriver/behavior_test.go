package vetdriver

import (
	"bytes"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/report"
)

func goRun(t *testing.T) string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", "run", ".").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}

func functionsOf(findings []report.VetFinding) []string {
	var names []string
	for _, f := range findings {
		names = append(names, strings.TrimPrefix(f.Location.Function, "main."))
	}
	return names
}

func TestAFixedProgramPrintsTheSame(t *testing.T) {
	original, err := os.ReadFile(filepath.Join("testdata", "behavior.go"))
	if err != nil {
		t.Fatal(err)
	}
	inModule(t, string(original))
	before := goRun(t)
	document, err := Run(t.Context(), Options{Fix: true})
	if err != nil {
		t.Fatal(err)
	}
	if after := goRun(t); after != before {
		t.Errorf("it printed\n%s\nand now prints\n%s", before, after)
	}
	if got, want := functionsOf(document.Fixed), []string{"spinningSum", "sumUntilIdle", "answerInTime"}; !slices.Equal(got, want) {
		t.Errorf("fixed %v, want %v", got, want)
	}
	want := []string{"limitSwitchesChannel", "reportOfGroup", "bothSendersClose"}
	if got := functionsOf(document.Findings); !slices.Equal(got, want) {
		t.Errorf("left %v, want %v", got, want)
	}

	fixed, _ := os.ReadFile("a.go")
	if formatted, err := format.Source(fixed); err != nil || !bytes.Equal(formatted, fixed) {
		t.Errorf("not gofmt-clean (%v):\n%s", err, fixed)
	}
	// A comment that names the statement below it must still be above that statement.
	for _, comment := range regexp.MustCompile(`// The (loop|select)\.\s+\w+|//.*|/\*.*?\*/`).FindAll(original, -1) {
		if bytes.Count(fixed, comment) != bytes.Count(original, comment) {
			t.Errorf("%q is lost or repeated in\n%s", comment, fixed)
		}
	}
}
