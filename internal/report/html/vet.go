package html

import (
	"io"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/table"
)

// Vet lists each finding, what was fixed, and what could not be checked.
func Vet(w io.Writer, v *report.Vet) error {
	head := heading{Command: "vet", Target: v.Target, Verdict: table.VetVerdict(v), Tone: "good"}
	if len(v.Findings) > 0 || len(v.Errors) > 0 {
		head.Tone = "warn"
	}
	return write(w, head, "vet", v)
}
