package diagnose

import (
	"context"
	"fmt"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/capture"
	"github.com/schedscope/schedscope/internal/report/units"
	"github.com/schedscope/schedscope/internal/sys/interrupt"
)

// minFetchedShare is how much of the time asked for a whole trace covers. The rest allows for starting the tracer.
const minFetchedShare = 0.9

// Server is a running program that serves net/http/pprof.
type Server struct {
	Server   *capture.Server
	Duration time.Duration
}

// Record fetches a trace. Ctrl-C only cuts it short.
func (s Server) Record(ctx context.Context, options RecordOptions) (*Recording, error) {
	return withTemp(func(temp string) (*Recording, error) {
		options.Progress.Step(fmt.Sprintf("Recording %s for %v; Ctrl-C stops it and reports", s.Server, s.Duration))
		fetching, restore := interrupt.Divert(ctx)
		fetched, err := s.Server.Fetch(fetching, s.Duration, temp)
		restore()
		if err != nil {
			return nil, err
		}
		reader := options.reader(0)
		recording, err := reader.readOwn(ctx, fetched.Path, options.Save)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", s.Server, err)
		}
		if recording.Run == nil {
			return nil, fmt.Errorf("%s: the trace ended before its first second was complete. "+
				"Let it run, and check for a time limit in the server or a proxy", s.Server)
		}
		recording.Name = s.Server.String()
		recording.Remote = true
		recording.Notes = append(fetched.Notes, recording.Notes...)
		recording.NotRepeatable = "a running server's settings can't be changed from here. " +
			"Name its package, with --ready and --load"
		recording.noteCut()
		recording.addDumps(fetched.Dumps)
		recording.CutShort = recording.CutShort || fetched.CutShort
		whole := !recording.CutShort && !recording.narrowed()
		if covered := recording.Run.Duration; whole && covered.Seconds() < minFetchedShare*s.Duration.Seconds() {
			recording.CutShort = true
			recording.Notes = append(recording.Notes, fmt.Sprintf("The server sent %s of trace, "+
				"not the %v that was asked for. A timeout on its requests does that: "+
				"serve net/http/pprof outside that middleware.",
				units.Duration(covered), s.Duration))
		}
		recording.noteChildWork()
		return recording, nil
	})
}
