package html

import (
	"io"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

// Tune draws the scaling curve, the runs of each setting, and the rounds that confirmed the best.
func Tune(w io.Writer, t *report.Tune) error {
	head := heading{
		Command: "tune", Target: t.Target, Verdict: "Keep the default",
		Lead: strings.TrimPrefix(t.Summary, "Keep the default: "),
	}
	if t.Recommended != nil {
		head.Verdict, head.Tone = "Use "+t.Recommended.String(), "good"
	}
	var rows []namedSample
	for _, variant := range t.Variants {
		rows = append(rows, namedSample{variant.Name, &variant.Sample})
	}
	runs := runsPlot(quantityTitle(t.Score), t.Score.Unit, rows)
	for i, variant := range t.Variants {
		if variant.Judgement != nil {
			runs.Strips[i].Verdict = variant.Verdict
		}
	}
	return write(w, head, "tune", struct {
		*report.Tune
		Scaling *scaling
		Runs    plot
		Trial   []plot
		Tables  []table.Table
		Method  string
	}{t, scalingOf(t), runs, trialPlots(t.Confirmation), table.Tune(t), table.TuneMethod(t)})
}

func trialPlots(e *report.SettingResult) []plot {
	if e == nil || len(e.Old.Runs) == 0 {
		return nil
	}
	return []plot{beforeAndAfter(e.Result, "default", e.Setting.String())}
}
