package watch

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/trace"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func namesIn(t *testing.T, dir string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// fireTwice runs a real watcher whose two rules fire at its first sample, and returns its events by kind.
func fireTwice(t *testing.T, evidence Evidence) map[Kind][]Event {
	t.Helper()
	events := map[Kind][]Event{}
	w, err := Start(Config{
		Rules:    []Rule{{Name: "../many goroutines", Signal: Goroutines}, {Signal: Threads}},
		Logger:   silent,
		OnEvent:  func(e Event) { events[e.Kind] = append(events[e.Kind], e) },
		Evidence: evidence,
	})
	must(t, err)
	w.Stop()
	if len(events[Fired]) != 2 {
		t.Fatalf("got %+v", events)
	}
	return events
}

func TestSnapshot(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	events := fireTwice(t, Evidence{Dir: dir})
	names := namesIn(t, dir)
	if len(events[SnapshotSaved]) != 1 || len(events[SnapshotSkipped]) != 1 || len(names) != 1 || !snapshotPattern.MatchString(names[0]) {
		t.Fatalf("got %v and %+v", names, events)
	}
	file := events[SnapshotSaved][0].File
	content, err := os.ReadFile(file)
	must(t, err)
	if !bytes.HasPrefix(content, []byte("go 1.")) || !bytes.Contains(content, []byte("TestSnapshot")) {
		t.Error("the snapshot is not a trace of this test")
	}
	for _, name := range []string{dir, file} {
		info, err := os.Stat(name)
		must(t, err)
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}
	if trace.IsEnabled() {
		t.Error("the recorder is still running after Stop")
	}
}

func TestTroubleIsAnEvent(t *testing.T) {
	check := func(t *testing.T, evidence Evidence, want string) {
		t.Helper()
		events := fireTwice(t, evidence)
		if len(events[SnapshotSaved]) > 0 || !slices.ContainsFunc(events[Problem], func(e Event) bool { return strings.Contains(e.Err.Error(), want) }) {
			t.Errorf("want a problem with %q, got %+v", want, events)
		}
		if left, _ := os.ReadDir(evidence.Dir); len(left) > 0 {
			t.Errorf("left %v", left)
		}
	}
	t.Run("recorder in use", func(t *testing.T) {
		theirs := trace.NewFlightRecorder(trace.FlightRecorderConfig{})
		must(t, theirs.Start())
		defer theirs.Stop()
		check(t, Evidence{Dir: t.TempDir()}, "only one flight recorder")
		if !trace.IsEnabled() {
			t.Error("Stop stopped a recorder that was not its own")
		}
	})
	t.Run("too large", func(t *testing.T) { check(t, Evidence{Dir: t.TempDir(), MaxBytes: 100}, "Evidence.MaxBytes") })
	t.Run("not a directory", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "file")
		must(t, os.WriteFile(file, nil, 0o600))
		check(t, Evidence{Dir: file}, "Evidence.Dir")
	})
}

type fullDisk struct{}

func (fullDisk) WriteTo(w io.Writer) (int64, error) {
	n, _ := io.WriteString(w, "half")
	return int64(n), syscall.ENOSPC
}

func TestFailedWriteLeavesNothing(t *testing.T) {
	e := Evidence{Dir: t.TempDir(), MaxBytes: 100}
	if _, err := e.save("name", fullDisk{}); !errors.Is(err, syscall.ENOSPC) || namesIn(t, e.Dir) != nil {
		t.Errorf("got %v, and left %v", err, namesIn(t, e.Dir))
	}
}

func TestCapsRemoveOnlyOldSnapshots(t *testing.T) {
	name := func(hour time.Duration) string {
		return snapshotName(epoch.Add(hour*time.Hour), "cpu")
	}
	for _, e := range []Evidence{{MaxFiles: 3, MaxBytes: 1000}, {MaxFiles: 10, MaxBytes: 39}} {
		e.Dir = t.TempDir()
		for _, other := range []string{"watch-mine.trace", ".watch-1.partial", ".watch-2.partial"} {
			must(t, os.WriteFile(filepath.Join(e.Dir, other), make([]byte, 2000), 0o600))
		}
		must(t, os.Chtimes(filepath.Join(e.Dir, ".watch-1.partial"), time.Time{}, time.Now().Add(-time.Hour)))
		// The clock is set back before the last.
		for _, hour := range []time.Duration{2, 3, 4, 5, 1} {
			file, err := e.save(name(hour), strings.NewReader("0123456789"))
			must(t, err)
			must(t, e.prune(file))
		}
		if got, want := namesIn(t, e.Dir), []string{".watch-2.partial", name(1), name(4), name(5), "watch-mine.trace"}; !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
