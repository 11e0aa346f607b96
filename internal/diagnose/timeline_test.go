package diagnose

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/progress"
)

func TestALargeTimelineKeepsTheStretchWhereTheFirstFindingIsWorst(t *testing.T) {
	recording := must(File{Path: filepath.Join("exectrace", "testdata", "long.trace")}.Record(t.Context(), quietly()))
	defer recording.Close()
	job := Job{Perfetto: filepath.Join(t.TempDir(), "timeline.json"), Progress: progress.New(io.Discard)}
	when := &report.Series{Seconds: []float64{0, 2.9, 3.1}, Values: []float64{1, 9, 2}}
	d := &report.Diagnosis{Findings: []report.Finding{{When: when}}}
	const maxBytes = 200_000
	if err := job.writeTimeline(t.Context(), recording, d, maxBytes); err != nil {
		t.Fatal(err)
	}
	content := must(os.ReadFile(job.Perfetto))
	var timeline struct{ TraceEvents []struct{ TS, Dur float64 } }
	if err := json.Unmarshal(content, &timeline); err != nil || len(content) > 1.3*maxBytes {
		t.Fatalf("%d bytes, %v", len(content), err)
	}
	first, last := timeline.TraceEvents[0].TS, 0.0
	for _, e := range timeline.TraceEvents {
		first, last = min(first, e.TS), max(last, e.TS+e.Dur)
	}
	if first < 1e6 || first > 3e6 || last < 3e6 {
		t.Errorf("it runs from %v to %v microseconds", first, last)
	}
	if len(d.Notes) != 1 || !strings.Contains(d.Notes[0], "where the first finding is worst") {
		t.Errorf("the notes are %q", d.Notes)
	}
}
