package diagnose

import (
	"errors"
	"fmt"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
)

var errWindowNeedsTrace = errors.New("--from and --to choose a stretch of an execution trace, and this is none. " +
	"Leave them out")

// checkTraceFlags refuses a --from, --to or --perfetto that can't work, before anything is recorded.
func (j Job) checkTraceFlags(inputs []Input) error {
	_, isCommand := inputs[0].(Command)
	switch window := j.Window; {
	case window.From < 0 || window.To < 0 || window.To > 0 && window.To <= window.From:
		return errors.New("--from and --to take times since the start of the trace, the earlier first, " +
			"as in --from 1.5s --to 2s")
	case j.Perfetto != "" && len(inputs) > 1:
		return errors.New("--perfetto writes the timeline of one trace. Name only that")
	case isCommand && (j.Perfetto != "" || window != exectrace.Window{}):
		return errors.New("--perfetto, --from and --to need an execution trace, which a built program does not give. " +
			"Name its package instead")
	}
	return nil
}

// narrowed reports whether the recording is of only a stretch of its trace.
func (r *Recording) narrowed() bool { return r.window != exectrace.Window{} }

// streamNotes says what of a trace the report does not cover.
func streamNotes(window exectrace.Window, stream exectrace.Result) (notes []string) {
	if window != (exectrace.Window{}) {
		notes = append(notes, fmt.Sprintf("The report covers only %s to %s of the trace, and its times count from the first.",
			flagTime(window.From), flagTime(window.From+stream.Duration)))
	}
	if stream.ShortenedStacks {
		notes = append(notes, "The trace has more distinct stacks than fit in memory, so the later ones keep only their "+
			"innermost calls. Totals are exact, but a finding may name a line in a library. A shorter trace avoids that.")
	}
	if stream.DroppedNames {
		notes = append(notes, `The trace has too many distinct names of tasks and regions, so the later ones are "(other)". `+
			"Put what varies in trace.Log, and not in the name.")
	}
	return notes
}

// flagTime writes a time as --from and --to take it.
func flagTime(d time.Duration) string { return d.Round(100 * time.Microsecond).String() }
