package diagnose

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/capture"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/progress"
	"github.com/schedscope/schedscope/internal/target"
)

var savedTrace = filepath.Join("exectrace", "testdata", "brief.trace")

func quietly() RecordOptions { return RecordOptions{Progress: progress.New(io.Discard)} }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func piped(content []byte) File { return File{Path: target.Stdin, Stdin: bytes.NewReader(content)} }

func TestATraceCanBeReadAgainUntilItIsClosed(t *testing.T) {
	trace := must(os.ReadFile(savedTrace))
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	must(packer.Write(trace))
	if err := packer.Close(); err != nil {
		t.Fatal(err)
	}
	options := quietly()
	options.KeepPiped = true
	for _, file := range []File{{Path: savedTrace}, piped(packed.Bytes())} {
		recording := must(file.Record(t.Context(), options))
		again := must(recording.OpenTrace())
		if content, err := io.ReadAll(again); errors.Join(err, again.Close()) != nil || !bytes.Equal(content, trace) {
			t.Errorf("%s: read %d of %d bytes again, %v", file.Path, len(content), len(trace), err)
		}
		if !recording.HasEvents || recording.Finished || recording.Cores != 0 {
			t.Errorf("%s: %+v", file.Path, recording.Facts)
		}
		recording.Close()
		if _, err := os.Stat(recording.tracePath); (err == nil) != (file.Path == savedTrace) {
			t.Errorf("%s: after Close, %v", file.Path, err)
		}
	}
}

func TestATraceThatWentThroughATerminalIsNamed(t *testing.T) {
	converted := bytes.ReplaceAll(must(os.ReadFile(savedTrace)), []byte("\n"), []byte("\r\n"))
	if _, err := piped(converted).Record(t.Context(), quietly()); err == nil || !strings.Contains(err.Error(), "saved as text") {
		t.Errorf("got %v", err)
	}
}

func TestAShortFetchedTraceGetsANote(t *testing.T) {
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, savedTrace) }))
	defer mock.Close()
	for asked, wantNote := range map[time.Duration]bool{time.Microsecond: false, time.Minute: true} {
		recording := must(Server{Server: must(capture.NewServer(mock.URL, nil)), Duration: asked}.Record(t.Context(), quietly()))
		recording.Close()
		hasNote := slices.ContainsFunc(recording.Notes, func(note string) bool { return strings.Contains(note, "was asked for") })
		if hasNote != wantNote || recording.CutShort != wantNote || !recording.Remote {
			t.Errorf("asked for %v: %+v, %q", asked, recording.Facts, recording.Notes)
		}
	}
}

func TestFlagsThatDoNotGoWithATarget(t *testing.T) {
	const url = "http://server.invalid" // resolving a URL does not connect to it
	run := capture.RunOptions{Duration: time.Second}
	withArgs := capture.RunOptions{Duration: time.Second, Args: []string{"-v"}}
	for want, request := range map[string]Request{
		"needs a target":           {Run: run},
		"--cmd takes the place":    {Targets: []string{url}, Line: "go", Run: run},
		"--duration":               {Targets: []string{url}},
		"--header is for":          {Targets: []string{savedTrace, savedTrace}, Headers: []string{"A: b"}, Run: run},
		"that schedscope starts":   {Targets: []string{url}, Run: withArgs},
		"is a recording":           {Targets: []string{savedTrace}, Save: "copy", Run: run},
		"and target 2 is none":     {Targets: []string{savedTrace, url}, Run: run},
		"and target 1 is none":     {Targets: []string{"diagnose.go", savedTrace}, Run: run},
		"there is no file lost.go": {Targets: []string{"diagnose.go", "lost.go"}, Run: run},
	} {
		if _, err := request.Inputs(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestWorkInAChildProcess(t *testing.T) {
	waiting := func(function string, took time.Duration) *summary.Site {
		site := &summary.Site{Stack: summary.Stack{{Function: function}}, Queue: summary.Queue{Occupied: took}}
		site.Wait.Add(took)
		return site
	}
	child, socket := waiting("os.(*Process).Wait", time.Second), waiting("net.(*netFD).accept", time.Millisecond)
	for name, c := range map[string]struct {
		run     summary.Run
		cpuTime time.Duration
		want    bool
	}{
		"waits for it":          {run: summary.Run{Sites: []*summary.Site{child}}, want: true},
		"reads its output":      {cpuTime: time.Second, want: true},
		"is just idle":          {cpuTime: 20 * time.Millisecond},
		"works too":             {run: summary.Run{Sites: []*summary.Site{child}, Busy: time.Second / 2}},
		"serves, with a helper": {run: summary.Run{Sites: []*summary.Site{child, socket}}},
		"computes in C":         {run: summary.Run{Groups: []*summary.Group{{InSyscall: time.Second}}}, cpuTime: time.Second},
	} {
		c.run.Duration = time.Second
		recording := Recording{Run: &c.run, CPUTime: c.cpuTime}
		if recording.noteChildWork(); (recording.Caveat != "") != c.want {
			t.Errorf("a program that %s has the caveat %q", name, recording.Caveat)
		}
	}
}

func TestEachOfSeveralInputsListsWhatWasIgnored(t *testing.T) {
	all, stuck := newDiagnosis("both"), newDiagnosis("stuck")
	stuck.Ignored = []report.Finding{{ID: "deadlock:main.run"}}
	merge(all, stuck, nil)
	merge(all, newDiagnosis("fine"), nil)
	if !slices.Equal(all.Inputs[0].Ignored, []string{"deadlock:main.run"}) || len(all.Inputs[1].Ignored) > 0 {
		t.Errorf("%+v", all.Inputs)
	}
}
