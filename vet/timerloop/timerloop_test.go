package timerloop

import (
	"path/filepath"
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"
)

func Test(t *testing.T) {
	analysistest.RunWithSuggestedFixes(t, analysistest.TestData(), Analyzer, "./...")
}

func TestBeforeGo123(t *testing.T) {
	for _, result := range analysistest.Run(t, filepath.Join(analysistest.TestData(), "old"), Analyzer, ".") {
		for _, d := range result.Diagnostics {
			if len(d.SuggestedFixes) > 0 {
				t.Errorf("a fix is offered, though Reset could leave a stale tick: %s", d.Message)
			}
		}
	}
}
