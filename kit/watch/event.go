package watch

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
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
type Event struct {
	Time    time.Time `json:"time"`
	Kind    Kind      `json:"kind"`
	Message string    `json:"message"` // for people; the wording may change
	Rule    string    `json:"rule,omitzero"`
	Signal  Signal    `json:"signal,omitzero"`

	// For Fired and Forecasted: the signal, and the threshold or limit.
	Value     float64 `json:"value,omitzero"`
	Threshold float64 `json:"threshold,omitzero"`

	Forecast Forecast `json:"forecast,omitzero"` // for Forecasted
	File     string   `json:"file,omitzero"`     // for SnapshotSaved
	Err      error    `json:"-"`                 // for Problem; Message has its text
}

func problem(err error) Event {
	return Event{Time: time.Now(), Kind: Problem, Message: err.Error(), Err: err}
}

func (e Event) log(to *slog.Logger) {
	attrs := slices.DeleteFunc([]slog.Attr{
		slog.String("kind", string(e.Kind)), slog.String("rule", e.Rule), slog.String("signal", string(e.Signal)), slog.String("file", e.File),
	}, func(a slog.Attr) bool { return a.Value.String() == "" })
	if e.Kind == Fired || e.Kind == Forecasted {
		attrs = append(attrs, slog.Float64("value", e.Value), slog.Float64("threshold", e.Threshold))
	}
	if to == nil {
		to = slog.Default()
	}
	to.LogAttrs(context.Background(), levels[e.Kind], "watch: "+e.Message, attrs...)
}

const (
	backlog    = 256
	keptEvents = 32
)

// A journal counts events, keeps the latest, and hands them on without ever waiting.
// The log and the callback have a queue each, so that neither holds the other up.
type journal struct {
	mu       sync.Mutex
	queues   []chan *Event
	finished bool
	recent   []Event
	counts   map[Kind]int64
	dropped  int64
}

func newJournal(logger *slog.Logger, callback func(Event), guests *crew) *journal {
	j := &journal{recent: []Event{}, counts: map[Kind]int64{}}
	for kind := range levels {
		j.counts[kind] = 0
	}
	deliver := func(to func(Event)) {
		queue := make(chan *Event, backlog)
		j.queues = append(j.queues, queue)
		guests.start(func() {
			for e := range queue {
				// What panics here is the log, so there is nowhere to report it.
				guard(func() { to(*e) })
			}
		})
	}
	deliver(func(e Event) { e.log(logger) })
	if callback != nil {
		deliver(func(e Event) {
			if panicked := guard(func() { callback(e) }); panicked != nil {
				problem(fmt.Errorf("OnEvent panicked on a %s event: %v", e.Kind, panicked)).log(logger)
			}
		})
	}
	return j
}

func (j *journal) add(e Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.finished {
		return
	}
	j.counts[e.Kind]++
	j.recent = append(j.recent[max(len(j.recent)+1-keptEvents, 0):], e)
	for _, queue := range j.queues {
		select {
		case queue <- &e:
		default:
			j.dropped++
		}
	}
}

// finish lets the deliveries end when their queues are empty.
func (j *journal) finish() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.finished = true
	for _, queue := range j.queues {
		close(queue)
	}
}

// abandon drops what is still queued after finish.
func (j *journal) abandon() {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, queue := range j.queues {
		for range queue {
			j.dropped++
		}
	}
}

func (j *journal) describe(s *State) {
	j.mu.Lock()
	defer j.mu.Unlock()
	s.Events, s.EventCounts, s.Dropped = slices.Clone(j.recent), maps.Clone(j.counts), j.dropped
}
