package cli

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/schedscope/schedscope/internal/diagnose/rules"
	"github.com/schedscope/schedscope/internal/report/markdown"
)

var update = flag.Bool("update", false, "rewrite generated files")

func TestFindingsPageIsCurrent(t *testing.T) {
	var want bytes.Buffer
	if err := markdown.Kinds(&want, rules.Kinds(), rules.Cutoffs()); err != nil {
		t.Fatal(err)
	}
	page := filepath.Join("..", "..", "docs", "findings.md")
	if *update {
		if err := os.WriteFile(page, want.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(page); err != nil || !bytes.Equal(bytes.ReplaceAll(got, []byte("\r\n"), []byte("\n")), want.Bytes()) {
		t.Errorf("%s is out of date (%v). Run this test with -update", page, err)
	}
}
