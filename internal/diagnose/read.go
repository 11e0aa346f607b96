package diagnose

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/schedscope/schedscope/internal/diagnose/aggregate"
	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/schedtrace"
	"github.com/schedscope/schedscope/internal/report/units"
	"github.com/schedscope/schedscope/internal/sys/outfile"
	"github.com/schedscope/schedscope/internal/sys/progress"
	"github.com/schedscope/schedscope/internal/target/detect"
)

// reader makes a Recording of a file's content. Its errors follow the file's name and a colon.
type reader struct {
	cores    int // zero if unknown
	window   exectrace.Window
	progress *progress.Line
}

func (r reader) readFile(ctx context.Context, path string) (*Recording, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	recording, err := r.read(ctx, file, info.Size())
	if err == nil && recording.HasEvents {
		recording.tracePath = path
	}
	return recording, err
}

// read picks the reader for the content's format. Size is in bytes, or zero if it is not known.
func (r reader) read(ctx context.Context, from io.Reader, size int64) (*Recording, error) {
	content, err := detect.Open(from)
	if err != nil {
		return nil, err
	}
	if !content.Verbatim {
		size = 0
	}
	switch {
	case content.Format == detect.Trace:
		// A file that needs no unpacking is handed over itself, so that it can be read out of order.
		if file, ok := from.(*os.File); ok && size > 0 {
			if _, err := file.Seek(0, io.SeekStart); err != nil {
				return nil, errors.Unwrap(err)
			}
			return r.readTrace(ctx, file, size)
		}
		return r.readTrace(ctx, content, size)
	case r.window != exectrace.Window{}:
		return nil, errWindowNeedsTrace
	case content.Format.IsText():
		return r.readText(ctx, content)
	case content.Format == detect.Profile:
		return readProfile(content)
	}
	return nil, refusal(content.Format)
}

func (r reader) readTrace(ctx context.Context, content io.Reader, size int64) (*Recording, error) {
	show := func(done int64) { r.progress.Detail(units.Bytes(float64(done))) }
	step, ofSize := "Reading the trace", ""
	if size > 0 {
		show = func(done int64) { r.progress.Share(float64(done) / float64(size)) }
		step = "Reading " + units.Bytes(float64(size)) + " of trace"
		ofSize = " of " + units.Bytes(float64(size))
	}
	r.progress.Step(step)
	show(0)
	result, err := aggregate.Read(ctx, content, r.cores, exectrace.Options{Window: r.window, Progress: show})
	if err != nil {
		return nil, err
	}
	recording := &Recording{Run: result.Run, Graphs: result.Graphs, Latency: result.Latency}
	recording.window, recording.endsEarly = r.window, result.Stream.EndsEarly
	recording.Notes = streamNotes(r.window, result.Stream)
	recording.HasEvents = true
	recording.HasWakers = true
	recording.HasSamples = len(result.Samples) > 0
	recording.Cores = r.cores
	recording.CutShort = result.Stream.Cut
	if result.Stream.Cut {
		recording.cutNote = fmt.Sprintf("The trace was cut short, or is damaged. The first %s%s could be read, and cover %s.",
			units.Bytes(float64(result.Stream.Bytes)), ofSize, units.Duration(result.Duration))
	}
	return recording, nil
}

func (r reader) readLog(ctx context.Context, content io.Reader) (*Recording, error) {
	r.progress.Step("Looking for goroutines and scheduler records")
	result, err := schedtrace.Read(ctx, content)
	if err != nil {
		return nil, err
	}
	recording := &Recording{Log: &result.Log}
	recording.Cores = r.cores
	recording.CutShort = result.Cut
	if result.Cut {
		recording.cutNote = fmt.Sprintf("The log was cut short, or is damaged. The report is on the first %s.",
			units.Plural(result.Read, "record"))
	}
	return recording, nil
}

// readOwn reads a recording that schedscope has just made, and copies it to save unless that is "".
// An empty one is no error, since how the run ended says why.
func (r reader) readOwn(ctx context.Context, path, save string) (*Recording, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	var recording *Recording
	if info.Size() > 0 {
		recording, err = r.readFile(ctx, path)
	}
	switch {
	case info.Size() == 0, errors.Is(err, exectrace.ErrEmpty):
		recording = &Recording{Notes: []string{"None of the run was recorded."}}
		if save != "" {
			recording.SaveError = fmt.Errorf("%s was not written, because none of the run was recorded. "+
				"The report's notes say why", save)
		}
		return recording, nil
	case save == "" || ctx.Err() != nil:
		return recording, err
	case err != nil: // another tool may still read it
		return nil, errors.Join(err, copyPrivately(path, save))
	}
	recording.SaveError = copyPrivately(path, save)
	return recording, nil
}

// copyPrivately gives a new file to its owner alone, since a trace holds whatever the program logged to it.
func copyPrivately(from, to string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	return errors.Join(outfile.Write(to, file, outfile.Private), file.Close())
}
