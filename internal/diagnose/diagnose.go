// Package diagnose takes what the user named to a diagnosis. A Request becomes Inputs, each Input yields a
// Recording, and Analyze turns a Recording into a report.
package diagnose

import (
	"context"
	"errors"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/perfetto"
	"github.com/schedscope/schedscope/internal/diagnose/verify"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/progress"
)

// Job is all that the diagnose command was asked to do.
type Job struct {
	Request  Request
	Analysis AnalyzeOptions
	Window   exectrace.Window // the stretch of the trace to look at
	Perfetto string           // the file to write a timeline to, or ""
	Verify   *verify.Options  // nil unless the findings are to be measured
	Progress *progress.Line   // also takes the program's output
}

// Run makes a diagnosis. If only writing a file fails, the diagnosis comes with the error.
func (j Job) Run(ctx context.Context) (*report.Diagnosis, error) {
	defer j.Progress.End()
	if err := j.Analysis.Check(); err != nil {
		return nil, err
	}
	inputs, err := j.Request.Inputs(ctx)
	if err != nil {
		return nil, err
	}
	if err := j.checkTraceFlags(inputs); err != nil {
		return nil, err
	}
	if len(inputs) > 1 {
		return j.several(ctx, inputs)
	}
	recording, err := inputs[0].Record(ctx, j.recordOptions())
	if err != nil {
		return nil, err
	}
	defer recording.Close()
	diagnosis, err := Analyze(ctx, recording, j.Analysis)
	if err != nil {
		return nil, err
	}
	diagnosis.Notes = append(diagnosis.Notes, unmatched(j.Analysis.Ignore, diagnosis.Ignored)...)
	var timelineErr error
	if j.Perfetto != "" {
		timelineErr = j.writeTimeline(ctx, recording, diagnosis, perfetto.MaxBytes)
	}
	if err := j.verify(ctx, inputs[0], recording, diagnosis); err != nil {
		return nil, err
	}
	return diagnosis, errors.Join(recording.SaveError, timelineErr)
}

func (j Job) recordOptions() RecordOptions {
	return RecordOptions{
		CPULimit: j.Analysis.CPULimit, Window: j.Window, Save: j.Request.Save, KeepPiped: j.Perfetto != "",
		Progress: j.Progress,
	}
}

func (j Job) verify(ctx context.Context, input Input, recording *Recording, diagnosis *report.Diagnosis) error {
	if j.Verify == nil {
		return nil
	}
	if recording.NotRepeatable != "" {
		verify.Skip(diagnosis, recording.NotRepeatable)
		return nil
	}
	built, _ := input.(Program) // tests are resolved again, by their name
	return verify.Findings(ctx, recording.Name, built.Program, diagnosis, *j.Verify, j.Progress)
}
