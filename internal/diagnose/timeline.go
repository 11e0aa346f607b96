package diagnose

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
	"github.com/schedscope/schedscope/internal/diagnose/perfetto"
	"github.com/schedscope/schedscope/internal/diagnose/request"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
	"github.com/schedscope/schedscope/internal/sys/outfile"
)

// writeTimeline writes the file of --perfetto, in about so many bytes at most, and notes in d what it leaves out.
func (j Job) writeTimeline(ctx context.Context, r *Recording, d *report.Diagnosis, maxBytes int64) error {
	if r.Run == nil {
		return fmt.Errorf("%s was not written, because a timeline needs an execution trace, and there is none", j.Perfetto)
	}
	j.Progress.Step("Writing " + j.Perfetto)
	root, err := j.Analysis.sourceRoot(r)
	if err != nil {
		return err
	}
	sizer := perfetto.NewSizer(r.Run.Duration)
	if err := r.replay(ctx, r.window, sizer); err != nil {
		return err
	}
	worst, hasWorst := worstMoment(d.Findings, r.Run.Duration)
	part := sizer.Around(worst, maxBytes)
	window := exectrace.Window{From: r.window.From + part.From, To: r.window.To}
	if part.To > 0 {
		window.To = r.window.From + part.To
	}
	options := perfetto.Options{
		Start: window.From,
		Blame: source.New(r.Run, root, j.Analysis.SourceDir != "").Blame,
		Limit: maxBytes,
	}

	var result perfetto.Result
	var group errgroup.Group
	content, out := io.Pipe()
	group.Go(func() (err error) {
		result, err = r.streamTimeline(ctx, window, out, options)
		return out.CloseWithError(err)
	})
	// The timeline holds whatever the program logged to the trace.
	err = outfile.Write(j.Perfetto, content, outfile.Private)
	if err := errors.Join(err, content.Close(), group.Wait()); err != nil {
		return err
	}

	if part != (exectrace.Window{}) || result.Full {
		where := ""
		if hasWorst && worst <= part.From+result.End {
			where = ", where the first finding is worst"
		}
		d.Notes = append(d.Notes, fmt.Sprintf(
			"A browser can't open the whole timeline, so %s has only %s to %s of the trace%s. "+
				"--from and --to choose another stretch.",
			j.Perfetto, flagTime(window.From), flagTime(window.From+result.End), where))
	}
	if result.IdleLeftOut > 0 {
		d.Notes = append(d.Notes, fmt.Sprintf("%s leaves out %s that did nothing in that time.",
			j.Perfetto, units.Plural(result.IdleLeftOut, "goroutine")))
	}
	return nil
}

func (r *Recording) streamTimeline(
	ctx context.Context, window exectrace.Window, out io.Writer, options perfetto.Options,
) (perfetto.Result, error) {
	writer := perfetto.NewWriter(out, options)
	var requests []*request.Request
	finder := request.NewFinder(func(found *request.Request) { requests = append(requests, found) })
	if err := r.replay(ctx, window, writer, finder); err != nil {
		return perfetto.Result{}, err
	}
	finder.Finish() // which settles their names
	for _, found := range requests {
		if found.Endpoint != nil {
			writer.AddRequest(found.Endpoint.Name, found.Start, found.End, found.GoID)
		}
	}
	return writer.Close()
}

// replay gives the events of a window of the trace to the consumers.
func (r *Recording) replay(ctx context.Context, window exectrace.Window, consumers ...exectrace.Consumer) error {
	trace, err := r.OpenTrace()
	if err != nil {
		return err
	}
	defer func() { _ = trace.Close() }()
	_, err = exectrace.Read(ctx, trace, exectrace.Options{Window: window}, consumers...)
	return err
}

// worstMoment returns the middle of the highest point in the first finding's series, if it has one.
func worstMoment(findings []report.Finding, length time.Duration) (time.Duration, bool) {
	if len(findings) == 0 || findings[0].When == nil || len(findings[0].When.Seconds) == 0 {
		return 0, false
	}
	when := findings[0].When
	peak := slices.Index(when.Values, slices.Max(when.Values))
	edges := append(slices.Clone(when.Seconds), length.Seconds())
	return time.Duration((edges[peak] + edges[peak+1]) / 2 * float64(time.Second)), true
}
