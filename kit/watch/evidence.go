package watch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/trace"
	"sync"
	"time"
)

// Evidence keeps the last seconds of an execution trace in memory, and saves
// them when a rule fires. "schedscope diagnose FILE" reads such a snapshot.
//
// Recording slows the process as tracing does, all the time: by a few percent
// with real work, and severalfold if it does nothing but switch goroutines.
// A field left at zero takes its default.
type Evidence struct {
	// Dir is where snapshots go, and turns evidence on. It is made if need be.
	// Give each service its own, since the caps cover all snapshots in it.
	Dir string
	// Window is how far back a snapshot should reach. A busy process may get less,
	// since the recorder aims to hold at most a quarter of MaxBytes. The default is 10 s.
	Window time.Duration
	// MinGap is the least time from one snapshot to the next. The default is 5 minutes.
	MinGap time.Duration
	// MaxFiles and MaxBytes cap the snapshots in Dir. The oldest are removed once
	// a new one is written. The defaults are 10 files and 256 MiB.
	MaxFiles int
	MaxBytes int64
}

func (e *Evidence) complete(f *faults) {
	f.check(e.Dir != "" || *e == Evidence{}, "Evidence.Dir", "empty", "set, or the other fields of Evidence have no effect")
	e.Window = cmp.Or(e.Window, 10*time.Second)
	e.MinGap = cmp.Or(e.MinGap, 5*time.Minute)
	e.MaxFiles = cmp.Or(e.MaxFiles, 10)
	e.MaxBytes = cmp.Or(e.MaxBytes, 256<<20)
	f.check(e.Window >= time.Millisecond, "Evidence.Window", e.Window, "at least 1ms")
	f.check(e.MinGap >= time.Millisecond, "Evidence.MinGap", e.MinGap, "at least 1ms")
	f.check(e.MaxFiles > 0, "Evidence.MaxFiles", e.MaxFiles, "at least 1")
	f.check(e.MaxBytes > 0, "Evidence.MaxBytes", e.MaxBytes, "at least 1")
	// The process may change its directory later.
	if abs, err := filepath.Abs(e.Dir); err == nil && e.Dir != "" {
		e.Dir = abs
	}
}

// A collector runs the flight recorder, and saves snapshots away from the sampler.
type collector struct {
	Evidence
	events   *journal
	recorder *trace.FlightRecorder
	last     time.Time     // of the latest attempt, so that a full disk is not tried any more often
	busy     chan struct{} // holds a token while a snapshot is being saved
	saving   sync.WaitGroup
}

func startCollector(e Evidence, events *journal) *collector {
	// MaxBytes is only a hint to the recorder, so a snapshot needs room to exceed it.
	recorder := trace.NewFlightRecorder(trace.FlightRecorderConfig{MinAge: e.Window, MaxBytes: uint64(e.MaxBytes/4 + 1)})
	if err := recorder.Start(); err != nil {
		events.add(problem(fmt.Errorf("no snapshots will be saved, since a process can have only one flight recorder: %w", err)))
	}
	// Better to hear of a bad directory now than on the night.
	if err := os.MkdirAll(e.Dir, privateDir); err != nil {
		events.add(problem(fmt.Errorf("snapshots can't be saved until Evidence.Dir is mended: %w", err)))
	}
	return &collector{Evidence: e, events: events, recorder: recorder, busy: make(chan struct{}, 1)}
}

// request starts a snapshot for a rule that fired, or says why not. It never waits.
func (c *collector) request(fired Event) {
	report := func(e Event) {
		e.Time, e.Rule, e.Signal = time.Now(), fired.Rule, fired.Signal
		c.events.add(e)
	}
	switch {
	case !c.recorder.Enabled():
		report(problem(errors.New("no snapshot was saved: another flight recorder was in use when the watcher started")))
	case len(c.busy) > 0 || fired.Time.Sub(c.last) < c.MinGap:
		report(Event{Kind: SnapshotSkipped, Message: fmt.Sprintf("no new snapshot: the last was begun %v ago", fired.Time.Sub(c.last).Round(time.Second))})
	default:
		c.last = fired.Time
		c.busy <- struct{}{}
		c.saving.Go(func() {
			defer func() { <-c.busy }()
			file, err := c.save(snapshotName(fired), c.recorder)
			if err != nil {
				report(problem(fmt.Errorf("no snapshot was saved: %w", err)))
				return
			}
			if err := c.prune(file); err != nil {
				report(problem(fmt.Errorf("old snapshots could not be removed: %w", err)))
			}
			report(Event{Kind: SnapshotSaved, File: file, Message: "saved a snapshot; read it with: schedscope diagnose " + file})
		})
	}
}

func (c *collector) stop() {
	c.saving.Wait()
	c.recorder.Stop()
}
