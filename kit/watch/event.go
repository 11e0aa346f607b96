package watch

import (
	"context"
	"log/slog"
	"slices"
	"time"
)

// A Kind says what an [Event] is about.
type Kind string

const (
	Fired           Kind = "fired"            // a rule fired
	Recovered       Kind = "recovered"        // a rule stopped firing
	Forecasted      Kind = "forecast"         // a limit came within the horizon, or the time left has halved
	ForecastEnded   Kind = "forecast_ended"   // the rise ended, or reached the limit
	SnapshotSaved   Kind = "snapshot_saved"   // a trace is ready for schedscope diagnose
	SnapshotSkipped Kind = "snapshot_skipped" // a rule fired too soon after the last snapshot
	Problem         Kind = "problem"          // the disk, the recorder or a gauge failed
)

var levels = map[Kind]slog.Level{
	Fired: slog.LevelWarn, Recovered: slog.LevelInfo, Forecasted: slog.LevelWarn, ForecastEnded: slog.LevelInfo,
	SnapshotSaved: slog.LevelWarn, SnapshotSkipped: slog.LevelInfo, Problem: slog.LevelError,
}

// An Event is something that a [Watcher] found or did. Fields that don't apply are zero.
// Problem is logged as an error; Fired, Forecasted and SnapshotSaved as warnings; the others as information.
type Event struct {
	Time    time.Time `json:"time"`
	Kind    Kind      `json:"kind"`
	Message string    `json:"message"` // for people; the wording may change
	Rule    string    `json:"rule,omitzero"`
	Signal  Signal    `json:"signal,omitzero"`

	Value     float64  `json:"value,omitzero"`     // the signal's, for Fired and Forecasted
	Threshold float64  `json:"threshold,omitzero"` // for Fired
	Forecast  Forecast `json:"forecast,omitzero"`  // for Forecasted
	File      string   `json:"file,omitzero"`      // for SnapshotSaved
	Err       error    `json:"-"`                  // for Problem; Message has its text
}

func problem(err error) Event {
	return Event{Time: time.Now(), Kind: Problem, Message: err.Error(), Err: err}
}

func (e Event) log(to *slog.Logger) {
	attrs := slices.DeleteFunc([]slog.Attr{
		slog.String("kind", string(e.Kind)), slog.String("rule", e.Rule), slog.String("signal", string(e.Signal)),
		slog.String("file", e.File),
	}, func(a slog.Attr) bool { return a.Value.String() == "" })
	switch e.Kind {
	case Fired:
		attrs = append(attrs, slog.Float64("value", e.Value), slog.Float64("threshold", e.Threshold))
	case Forecasted:
		attrs = append(attrs, slog.Float64("value", e.Value), slog.Float64("limit", e.Forecast.Limit))
	}
	if to == nil {
		to = slog.Default()
	}
	to.LogAttrs(context.Background(), levels[e.Kind], "watch: "+e.Message, attrs...)
}
