package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/diagnose/rules"
	"github.com/schedscope/schedscope/internal/report"
)

// maxCorpusBytes bounds what each recording of the whole corpus adds to the repository.
const maxCorpusBytes = 7_800_000

func openCorpus(t *testing.T) (corpus, []testCase) {
	t.Helper()
	root, err := filepath.Abs("../../..")
	if err != nil {
		t.Fatal(err)
	}
	c := corpus{root}
	cases, err := findCases(c.examples())
	if err != nil {
		t.Fatal(err)
	}
	return c, cases
}

func TestCorpus(t *testing.T) {
	c, cases := openCorpus(t)
	for _, test := range cases {
		t.Run(test.String(), func(t *testing.T) {
			d, err := c.diagnose(test)
			if err != nil {
				t.Fatal(err)
			}
			t.Log(headline(d))
			if err := checkBudgets(d); err != nil {
				t.Fatal(err)
			}
			if err := test.check(d); err != nil {
				t.Errorf("%v\nSee it with: go run ./cmd/schedscope diagnose --source examples %s", err, c.trace(test))
			}
			if test.variant == faulty && d.Reaches(report.Medium) && d.Findings[0].Location.Source == "" {
				t.Error("the first finding has no source, so the rules that read source were not tested")
			}
		})
	}
}

func TestEveryKindHasAnExample(t *testing.T) {
	// These are faults of the machine's or the container's settings, and of no program.
	covered := map[string]bool{"cpu-quota": true, "idle-procs": true}
	_, cases := openCorpus(t)
	for _, test := range cases {
		covered[test.label.Kind] = true
	}
	for _, kind := range rules.Kinds() {
		if !covered[kind.Name] {
			t.Errorf("no example is labelled %s", kind.Name)
		}
	}
}

func TestCorpusIsSmallAndHasOneTraceForEachCase(t *testing.T) {
	c, cases := openCorpus(t)
	var want []string
	for _, test := range cases {
		want = append(want, filepath.Base(c.trace(test)))
	}
	slices.Sort(want)
	entries, err := os.ReadDir(c.traces())
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	var size int64
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, entry.Name())
		size += info.Size()
	}
	if !slices.Equal(got, want) {
		t.Errorf("the traces are\n%v\nwant\n%v", got, want)
	}
	if size > maxCorpusBytes {
		t.Errorf("the traces take %d bytes, over %d. Give the largest example a shorter clip", size, maxCorpusBytes)
	}
}

func TestAnEditedExampleMustBeRecordedAgain(t *testing.T) {
	c, cases := openCorpus(t)
	test := cases[0]
	source, err := os.ReadFile(filepath.Join(test.dir, "main.go"))
	if err != nil {
		t.Fatal(err)
	}
	text := strings.ReplaceAll(string(source), "\r\n", "\n")
	test.dir = t.TempDir()
	for edited, stale := range map[string]bool{text: false, strings.ReplaceAll(text, "\n", "\r\n"): false, "\n" + text: true} {
		if err := os.WriteFile(filepath.Join(test.dir, "main.go"), []byte(edited), 0o600); err != nil {
			t.Fatal(err)
		}
		if err := c.checkCurrent(test); (err != nil) != stale {
			t.Errorf("for a file that starts %q, got %v, want stale = %v", edited[:20], err, stale)
		}
	}
}
