package diagnose

import (
	"context"
	"errors"
	"io"
	"math"
	"os"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/dump"
	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/latency"
	"github.com/schedscope/schedscope/internal/diagnose/profiles"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/wakegraph"
	"github.com/schedscope/schedscope/internal/sys/progress"
	"github.com/schedscope/schedscope/internal/sys/scratch"
	"github.com/schedscope/schedscope/internal/target/detect"
)

// Input is one way to get a recording: a File, Server, Program, Tests or Command.
type Input interface {
	// Record returns a recording, which the caller must close.
	Record(context.Context, RecordOptions) (*Recording, error)
}

// RecordOptions apply to every kind of Input.
type RecordOptions struct {
	CPULimit float64 // in cores, as the user stated it; zero if they did not
	Window   exectrace.Window
	Save     string // where to keep a copy of what was recorded
	// KeepPiped copies a trace that comes from a pipe to a temporary file, so that OpenTrace works for it too.
	KeepPiped bool
	Progress  *progress.Line // also takes the program's output
}

// reader returns the reader for a program that had so many CPUs, or zero if that is unknown.
func (o RecordOptions) reader(cpus int) reader {
	return reader{cores: o.cores(cpus), window: o.Window, progress: o.Progress}
}

// cores returns the lower of the stated limit and a known number of CPUs. Zero means unknown.
func (o RecordOptions) cores(known int) int {
	stated := int(math.Ceil(o.CPULimit))
	if stated > 0 && (known == 0 || stated < known) {
		return stated
	}
	return known
}

// Recording is all that was learned of a run, however it was recorded.
type Recording struct {
	Name string // as the report names it
	summary.Facts

	// At most one of these is set, and none if nothing was recorded.
	Run *summary.Run
	Log *summary.Log
	// These come with either, or by themselves.
	Dumps    []*dump.Dump
	Profiles []*profiles.Profile
	// Graphs and Latency go with Run.
	Graphs  []*wakegraph.Graph
	Latency latency.Result

	Limit      *summary.Limit // nil unless it ran here, in a container with a CPU limit
	CPUTime    time.Duration  // zero unless it ran here
	Deadlocked bool           // the runtime itself found that no goroutine could run again
	PackageDir string         // "" unless it was built here

	Notes []string
	// NoRoutes says why a program that was built here does not log its routes, and what to do.
	NoRoutes string
	// NotRepeatable is a clause that says why the run can't be measured again, or "" if it can.
	NotRepeatable string
	// SaveError is why RecordOptions.Save could not be written. The recording is good all the same.
	SaveError error

	window       exectrace.Window
	endsEarly    bool // the trace goes on after the window
	tracePath    string
	cutNote      string // says how much of a file that broke off could be read
	leftChildren bool   // processes that the program started outlived it
	removeTemp   func()
}

// OpenTrace reads the execution trace again from its start, unpacked. It works until the recording is closed.
func (r *Recording) OpenTrace() (io.ReadCloser, error) {
	if r.tracePath == "" {
		return nil, errors.New("there is no execution trace to read")
	}
	file, err := os.Open(r.tracePath)
	if err != nil {
		return nil, err
	}
	content, err := detect.Open(file)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	if content.Verbatim { // the file itself can be read out of order
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return nil, errors.Join(err, file.Close())
		}
		return file, nil
	}
	return struct {
		io.Reader
		io.Closer
	}{content, file}, nil
}

// Close removes the recording's temporary files.
func (r *Recording) Close() {
	if r.removeTemp != nil {
		r.removeTemp()
	}
}

// noteCut says that the file broke off, if it did. It is for when nothing else explains why.
func (r *Recording) noteCut() {
	if r.cutNote != "" {
		r.Notes = append(r.Notes, r.cutNote)
	}
}

// withTemp gives record a temporary directory, which lasts until its recording is closed.
func withTemp(record func(temp string) (*Recording, error)) (*Recording, error) {
	temp, remove, err := scratch.New()
	if err != nil {
		return nil, err
	}
	recording, err := record(temp)
	if err != nil {
		remove()
		return nil, scratch.Explain(err, temp)
	}
	recording.removeTemp = remove
	return recording, nil
}
