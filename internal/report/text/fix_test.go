package text

import (
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/report/reporttest"
)

func TestAPatchKeepsItsTabsButNoEscapes(t *testing.T) {
	var out strings.Builder
	if err := Fix(&out, reporttest.Fix("a\x1b[2Jb")); err != nil {
		t.Fatal(err)
	}
	if text := out.String(); strings.Contains(text, "\x1b") || !strings.Contains(text, "\n-\told\n+\ta") {
		t.Errorf("got %q", text)
	}
}
