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
// them when a rule fires, when [Watcher.Middleware] sees a slow request, and on
// [Watcher.Snapshot]. "schedscope diagnose FILE" reads such a snapshot, which has
// no CPU samples. A process can have only one flight recorder, but
// /debug/pprof/trace works beside it.
//
// Recording slows the process as tracing does, all the time: the more so the
// more often it switches goroutines. Measure it on your own service.
// A field left at zero takes its default.
type Evidence struct {
	// Dir is where snapshots go, and turns evidence on. It is made if need be.
	// Give each service its own, since the caps cover all snapshots in it, those
	// of earlier runs too. Other files are left alone. A snapshot gets its name only
	// when it is complete. It has mode 0600, and a new directory 0700.
	Dir string
	// Window is how far back a snapshot should reach. A busy process may get less,
	// since the recorder aims to hold at most a quarter of MaxBytes. The default is 10 s.
	Window time.Duration
	// MinGap is the least time between the snapshots that rules and slow requests
	// cause. The default is 5 minutes.
	MinGap time.Duration
	// MaxFiles and MaxBytes cap the snapshots in Dir. The oldest are removed once
	// a new one is written, and one larger than MaxBytes is abandoned. The
	// defaults are 10 files and 256 MiB.
	MaxFiles int
	MaxBytes int64
}

func (e *Evidence) complete(f *configErrors) {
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

// Snapshot saves the last [Evidence.Window] of the trace now, and returns the file's path.
// It waits for a snapshot that is being saved, and neither obeys nor restarts [Evidence.MinGap].
// It fails if evidence is off, and after [Watcher.Stop].
func (w *Watcher) Snapshot() (file string, err error) {
	if w.collector == nil {
		return "", errors.New("watch: no trace is being recorded: set Config.Evidence.Dir")
	}
	if err := w.collector.beginOnDemand(); err != nil {
		return "", fmt.Errorf("watch: %w", err)
	}
	if file, err = w.collector.finish(trigger{label: "on-demand"}); err != nil {
		return "", fmt.Errorf("watch: %w", err)
	}
	return file, nil
}

// A trigger is why a snapshot is saved.
type trigger struct {
	label  string // ends the file's name
	detail string // follows "saved a snapshot" in the event
	rule   string
	signal Signal
}

var (
	errStopped    = errors.New("no snapshot was saved: the watcher has stopped")
	errNoRecorder = errors.New("no snapshot was saved: another flight recorder was in use when the watcher started")
	errTooSoon    = errors.New("no new snapshot")
)

// A collector runs the flight recorder and saves snapshots. Each successful begin is followed by one finish.
type collector struct {
	Evidence
	events   *eventLog
	recorder *trace.FlightRecorder
	saving   sync.WaitGroup

	mu          sync.Mutex
	unavailable error     // why no snapshot can be saved, if so
	last        time.Time // of the latest attempt, so that a full disk is not tried any more often
	pending     int       // snapshots begun and not finished

	writing sync.Mutex // the recorder serves one writer at a time
	named   time.Time  // in the latest file's name; guarded by writing
}

func startCollector(e Evidence, events *eventLog) *collector {
	// MaxBytes is only a hint to the recorder, so a snapshot needs room to exceed it.
	recorder := trace.NewFlightRecorder(trace.FlightRecorderConfig{MinAge: e.Window, MaxBytes: uint64(e.MaxBytes/4 + 1)})
	c := &collector{Evidence: e, events: events, recorder: recorder}
	if err := recorder.Start(); err != nil {
		c.unavailable = errNoRecorder
		events.add(problem(fmt.Errorf("no snapshots will be saved, since a process can have only one flight recorder: %w",
			err)))
	}
	// Better to hear of a bad directory now than in an incident.
	if err := os.MkdirAll(e.Dir, privateDir); err != nil {
		events.add(problem(fmt.Errorf("snapshots can't be saved until Evidence.Dir is fixed: %w", err)))
	}
	return c
}

// begin claims the next snapshot if MinGap allows one. It never waits for the disk.
func (c *collector) begin(now time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.unavailable != nil:
		return c.unavailable
	case c.pending > 0:
		return fmt.Errorf("%w: one is being saved", errTooSoon)
	case now.Sub(c.last) < c.MinGap:
		return fmt.Errorf("%w: the last was begun %v ago", errTooSoon, now.Sub(c.last).Round(time.Second))
	}
	c.last = now
	c.pending++
	c.saving.Add(1)
	return nil
}

// beginOnDemand claims a snapshot whatever MinGap says.
func (c *collector) beginOnDemand() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.unavailable == nil {
		c.pending++
		c.saving.Add(1)
	}
	return c.unavailable
}

// finish saves a snapshot that was begun, and reports the result as an event too.
func (c *collector) finish(why trigger) (string, error) {
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.pending--
		c.saving.Done()
	}()
	c.writing.Lock()
	defer c.writing.Unlock()

	now := time.Now()
	if sinceLast := now.Sub(c.named); sinceLast < time.Millisecond { // names count milliseconds
		now = now.Add(time.Millisecond - sinceLast)
	}
	c.named = now
	file, err := c.save(snapshotName(now, why.label), c.recorder)
	if err != nil {
		err = fmt.Errorf("no snapshot was saved: %w", err)
		c.report(why, problem(err))
		return "", err
	}
	if err := c.prune(file); err != nil {
		c.report(why, problem(fmt.Errorf("old snapshots could not be removed: %w", err)))
	}
	message := fmt.Sprintf("saved a snapshot%s; read it with: schedscope diagnose %s", why.detail, file)
	c.report(why, Event{Kind: SnapshotSaved, File: file, Message: message})
	return file, nil
}

func (c *collector) report(why trigger, e Event) {
	e.Time = time.Now()
	e.Rule, e.Signal = why.rule, why.signal
	c.events.add(e)
}

// ruleFired starts a snapshot for a rule that fired, or says why not. It never waits for the disk.
func (c *collector) ruleFired(fired Event) {
	why := trigger{label: fired.Rule, rule: fired.Rule, signal: fired.Signal}
	switch err := c.begin(fired.Time); {
	case errors.Is(err, errTooSoon):
		c.report(why, Event{Kind: SnapshotSkipped, Message: err.Error()})
	case err != nil:
		c.report(why, problem(err))
	default:
		go func() { _, _ = c.finish(why) }() // the result is an event
	}
}

func (c *collector) stop() {
	c.mu.Lock()
	c.unavailable = errStopped
	c.mu.Unlock()
	c.saving.Wait()
	c.recorder.Stop()
}
