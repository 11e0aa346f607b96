package diagnose

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/schedscope/schedscope/internal/diagnose/rules"
	"github.com/schedscope/schedscope/internal/diagnose/waitgraph"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/progress"
)

const samples = "testdata/dumps"

// sampleKinds has the fault of each sample program, or "" for a healthy one. The labels are model-made.
var sampleKinds = map[string]string{
	"body-dropped-by-check":    "goroutine-leak",
	"bulkhead-busy":            "",
	"bulkhead-stuck":           "pool-limit",
	"body-on-error":            "goroutine-leak",
	"busy-server":              "",
	"callback-relocks":         "deadlock",
	"cond-outer-lock":          "deadlock",
	"cond-pool-busy":           "",
	"cond-pool-drained":        "deadlock",
	"consumer-leaves-early":    "goroutine-leak",
	"continue-with-lock":       "deadlock",
	"database-per-request":     "goroutine-leak",
	"done-skipped-by-continue": "deadlock",
	"done-by-a-library":        "",
	"event-streams":            "",
	"fan-in-per-request":       "",
	"feed-outlives-reader":     "goroutine-leak",
	"feeds-in-use":             "",
	"first-answer":             "goroutine-leak",
	"grpc-per-request":         "goroutine-leak",
	"grpc-under-lock":          "lock-contention",
	"hub-sends-to-itself":      "deadlock",
	"idle-pools-grow":          "",
	"lock-upgrade":             "deadlock",
	"nested-errgroup":          "deadlock",
	"nested-semaphore":         "deadlock",
	"never-closed":             "deadlock",
	"no-rollback":              "deadlock",
	"once-reentered":           "deadlock",
	"optional-lock-reentered":  "deadlock",
	"optional-lock-skipped":    "deadlock",
	"paced-queues":             "",
	"pipe-never-closed":        "goroutine-leak",
	"recovered-panic":          "deadlock",
	"reply-abandoned":          "deadlock",
	"rlock-twice":              "deadlock",
	"rows-left-open":           "deadlock",
	"shards-and-futures":       "",
	"slot-for-a-worker":        "deadlock",
	"slot-not-returned":        "deadlock",
	"slow-pipeline":            "",
	"stop-under-lock":          "deadlock",
	"subscriber-leaves":        "deadlock",
	"task-awaits-task":         "deadlock",
	"task-submits-elsewhere":   "",
	"task-submits-task":        "deadlock",
	"ticker-never-stopped":     "goroutine-leak",
	"transfer-order":           "deadlock",
	"transport-per-request":    "goroutine-leak",
	"two-from-pool":            "deadlock",
	"wait-before-drain":        "deadlock",
	"watch-never-closed":       "goroutine-leak",
	"watches-in-use":           "",
}

// needCreators lists the leaks that look like a pool or a queue unless the dump says who started whom.
var needCreators = []string{"feed-outlives-reader", "pipe-never-closed", "ticker-never-stopped"}

func samplePath(name, file string) string { return filepath.Join(samples, name, file+".txt.gz") }

func diagnoseFiles(t *testing.T, sourceDir string, paths ...string) *report.Diagnosis {
	t.Helper()
	job := Job{Analysis: AnalyzeOptions{SourceDir: sourceDir}, Progress: progress.New(io.Discard)}
	var inputs []Input
	for _, path := range paths {
		inputs = append(inputs, File{Path: path})
	}
	d, err := job.several(t.Context(), inputs)
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func unpack(t *testing.T, path string) []byte {
	t.Helper()
	packed, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func TestEachSampleGivesItsRoot(t *testing.T) {
	// It has the source of one library. That of the others is missing, whatever this machine has.
	cache, err := filepath.Abs(filepath.Join(samples, "_modcache"))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOMODCACHE", cache)
	for name, kind := range sampleKinds {
		for _, files := range [][]string{{"full", "later"}, {"full"}, {"sigquit"}, {"grouped"}} {
			if slices.Contains(needCreators, name) && files[0] == "grouped" {
				continue
			}
			t.Run(name+"/"+strings.Join(files, "+"), func(t *testing.T) {
				var paths []string
				for _, file := range files {
					paths = append(paths, samplePath(name, file))
				}
				d := diagnoseFiles(t, filepath.Join(samples, name), paths...)
				serious := slices.DeleteFunc(d.Findings, func(f report.Finding) bool { return !f.Severity.Serious() })
				switch {
				case kind == "" && d.Health != report.Inconclusive:
					t.Errorf("a healthy program is %s: %+v", d.Health, serious)
				case kind == "":
				case len(serious) != 1:
					t.Errorf("want one finding, got %+v", serious)
				case serious[0].Kind != kind || !strings.HasSuffix(serious[0].Location.Source, "// root"):
					t.Errorf("want %s at a root, got %s at %+v", kind, serious[0].Kind, serious[0].Location)
				}
			})
		}
	}
}

func TestEveryGoroutineIsCountedAndListed(t *testing.T) {
	for name := range sampleKinds {
		path := samplePath(name, "sigquit")
		want := bytes.Count(unpack(t, path), []byte("\ngoroutine "))
		d := diagnoseFiles(t, t.TempDir(), path)
		var inRoles, inGroups int
		for _, role := range d.Dump.Roles {
			inRoles += role.Count
		}
		for _, group := range d.Dump.Groups {
			inGroups += group.Count
		}
		if d.Totals.Dumped != want || inRoles != want || inGroups != want {
			t.Errorf("%s has %d goroutines: dumped %d, in roles %d, in groups %d", name, want, d.Totals.Dumped, inRoles, inGroups)
		}
	}
}

func TestACycleIsLinkedAndItsVictimsHaveEndpoints(t *testing.T) {
	d := diagnoseFiles(t, samples, samplePath("rlock-twice", "full"))
	f := d.Findings[0]
	if slices.Sort(f.Endpoints); !slices.Equal(f.Endpoints, []string{"GET /describe", "GET /resolve"}) {
		t.Errorf("endpoints: %q", f.Endpoints)
	}
	if last := f.Chain[len(f.Chain)-1]; f.Unlinked() || last.BackTo == 0 || last.Function != "main.(*Registry).reload" {
		t.Errorf("chain: %+v", f.Chain)
	}
	if !strings.Contains(f.Summary, "read-locks Registry.RWMutex twice") ||
		!strings.Contains(strings.Join(f.Evidence, " "), "Inferred from the source") {
		t.Errorf("%s %q", f.Summary, f.Evidence)
	}
}

func TestALockTakenAgainThroughAWrapperNamesItsHolder(t *testing.T) {
	f := diagnoseFiles(t, samples, samplePath("optional-lock-reentered", "full")).Findings[0]
	if !strings.HasPrefix(f.Summary, "main.(*journal).add holds journal.mu and waits for it again.") {
		t.Errorf("summary: %s", f.Summary)
	}
	if waiter := f.Chain[0]; waiter.Function != "main.(*journal).add" {
		t.Errorf("the wait is put inside the wrapper: %+v", waiter)
	}
}

func TestADependencyThatSkipsAnUnlockIsNamed(t *testing.T) {
	const library = `package lib
import "sync"
var mu sync.Mutex
func Add(closed bool) {
	mu.Lock()
	if closed {
		return // root
	}
	mu.Unlock()
}`
	const stacks = `goroutine 1 [sync.Mutex.Lock, 5 minutes]:
sync.(*Mutex).Lock(...)
	/go/src/sync/mutex.go:46
example.com/lib.Add(0x0)
	DIR/lib@v1.0.0/lib.go:5 +0x1
main.main()
	DIR/app/main.go:3 +0x1

goroutine 2 [sleep]:
time.Sleep(0x1)
	/go/src/runtime/time.go:363 +0x1
created by main.main in goroutine 1
	DIR/app/main.go:3 +0x1
`
	dir := filepath.ToSlash(t.TempDir())
	err := os.CopyFS(dir, fstest.MapFS{
		"lib@v1.0.0/lib.go": {Data: []byte(library)},
		"app/main.go":       {Data: []byte("package main\nimport \"example.com/lib\"\nfunc main() { lib.Add(false) }")},
		"dump":              {Data: []byte(strings.ReplaceAll(stacks, "DIR", dir))},
	})
	if err != nil {
		t.Fatal(err)
	}
	found := diagnoseFiles(t, dir+"/app", dir+"/dump").Findings
	if len(found) != 1 || found[0].Location.Source != "return // root" {
		t.Errorf("got %+v", found)
	}
}

func TestWithNoSourceTheRootIsAGuess(t *testing.T) {
	for name, function := range map[string]string{
		"grpc-under-lock": "main.(*statuses).refresh", "transfer-order": "main.transfer", "first-answer": "main.replica.ask",
	} {
		d := diagnoseFiles(t, t.TempDir(), samplePath(name, "full"))
		if len(d.Findings) == 0 {
			t.Errorf("%s: no finding", name)
			continue
		}
		if f := d.Findings[0]; f.Severity != report.Medium || f.Location.Function != function ||
			!strings.HasPrefix(f.Summary, "The likeliest root") {
			t.Errorf("%s: %s at %s: %s", name, f.Severity, f.Location.Function, f.Summary)
		}
	}
	for name, kind := range sampleKinds {
		if d := diagnoseFiles(t, t.TempDir(), samplePath(name, "full")); kind == "" && d.Health != report.Inconclusive {
			t.Errorf("%s is healthy: %+v", name, d.Findings)
		}
	}
}

func TestDumpsArePutInOrderAndKeptApartByProcess(t *testing.T) {
	full, later := samplePath("first-answer", "full"), samplePath("first-answer", "later")
	root := diagnoseFiles(t, samples, later, full).Dump.Groups[0]
	if root.Unmoved == 0 || root.Count <= root.Unmoved {
		t.Errorf("the later dump was not taken as the later: %+v", root)
	}
	log := filepath.Join(t.TempDir(), "log")
	if err := os.WriteFile(log, slices.Concat(unpack(t, full), []byte("serving\n"), unpack(t, later)), 0o600); err != nil {
		t.Fatal(err)
	}
	if d := diagnoseFiles(t, samples, log); d.Dump.Dumps != 2 || d.Dump.Groups[0].Unmoved != root.Unmoved {
		t.Errorf("two dumps in one log: %d dumps, %+v", d.Dump.Dumps, d.Dump.Groups[0])
	}
	if d := diagnoseFiles(t, samples, full, samplePath("rlock-twice", "full")); len(d.Inputs) != 2 || !d.Reaches(report.High) {
		t.Errorf("two processes: %+v", d.Inputs)
	}
}

func TestADumpThatIsCutOffProvesNoAbsence(t *testing.T) {
	text := unpack(t, samplePath("slot-not-returned", "full"))
	cut := filepath.Join(t.TempDir(), "cut")
	if err := os.WriteFile(cut, text[:bytes.LastIndex(text, []byte("created by"))], 0o600); err != nil {
		t.Fatal(err)
	}
	d := diagnoseFiles(t, samples, cut)
	if d.Reaches(report.High) || !strings.Contains(strings.Join(d.Notes, " "), "cut short") {
		t.Errorf("the holders may be in the part that is missing: %+v %q", d.Findings, d.Notes)
	}
}

func TestADumpThatHasLostLinesStillCountsItsGoroutines(t *testing.T) {
	random, damaged := rand.New(rand.NewPCG(1, 2)), filepath.Join(t.TempDir(), "damaged")
	for _, name := range slices.Sorted(maps.Keys(sampleKinds)) {
		for _, share := range []float64{0.02, 0.3, 0.9} {
			var text []byte
			var want int
			for line := range bytes.Lines(unpack(t, samplePath(name, "full"))) {
				if bytes.HasPrefix(line, []byte("goroutine ")) {
					want++
				} else if random.Float64() < share {
					continue
				}
				text = append(text, line...)
			}
			if err := os.WriteFile(damaged, text, 0o600); err != nil {
				t.Fatal(err)
			}
			if d := diagnoseFiles(t, filepath.Join(samples, name), damaged); d.Totals.Dumped != want {
				t.Errorf("%s without %v of its lines: %d goroutines, want %d", name, share, d.Totals.Dumped, want)
			}
		}
	}
}

func TestARootReplacesItsVictimsInATrace(t *testing.T) {
	at := func(line int) report.Location { return report.Location{File: "main.go", Line: line} }
	finding := func(kind string, line int) report.Finding {
		return report.Finding{ID: kind, Kind: kind, Severity: report.Medium, Location: at(line)}
	}
	for name, test := range map[string]struct {
		kind    string
		lasting bool
		want    []string
	}{
		"a deadlock leads":                {"deadlock", true, []string{"deadlock", "gc-pressure"}},
		"a moment's queue is left out":    {"deadlock", false, []string{"pool-limit", "gc-pressure"}},
		"what the trace measured is kept": {"lock-contention", true, []string{"pool-limit", "gc-pressure"}},
	} {
		outcome := rules.Outcome{
			Findings: []report.Finding{finding("pool-limit", 40), finding("gc-pressure", 9)},
			Fine:     []string{test.kind},
		}
		added := addStalls(
			&outcome,
			[]waitgraph.Finding{{Finding: finding(test.kind, 28), Waits: []report.Location{at(40)}, Lasting: test.lasting}},
		)
		if got := ids(outcome.Findings); !slices.Equal(got, test.want) || added == (len(outcome.Fine) > 0) {
			t.Errorf("%s: %q, and fine: %q", name, got, outcome.Fine)
		}
	}
}

func TestDumpPair(t *testing.T) {
	options := AnalyzeOptions{SourceDir: samples}
	first, second := unpack(t, samplePath("first-answer", "full")), unpack(t, samplePath("first-answer", "later"))
	before, after, err := options.DumpPair(t.Context(), first, second)
	if err != nil || before.Dump.Dumps != 1 || after.Dump.Dumps != 2 {
		t.Errorf("%+v, %+v, %v", before, after, err)
	}
	if before, _, err := options.DumpPair(t.Context(), first, []byte("text\n")); before != nil || err != nil {
		t.Errorf("text was taken for a dump: %v", err)
	}
}

func TestOpenBodiesOfEachCopyOfHTTP2(t *testing.T) {
	for _, prefix := range []string{"net/http.(*http2", "net/http/internal/http2.(*", "golang.org/x/net/http2.(*"} {
		var text strings.Builder
		text.WriteString("goroutine 1 [sleep]:\ntime.Sleep(0x1)\n\t/go/src/runtime/time.go:363 +0x165\nmain.main()\n\t/app/main.go:9 +0x1d\n")
		for id := range 200 {
			fmt.Fprintf(&text, "\ngoroutine %d [select]:\n%sclientStream).writeRequest(0x1)\n\t/go/src/net/http/h2.go:9 +0x1\n", id+2, prefix)
		}
		path := filepath.Join(t.TempDir(), "dump.txt")
		if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
			t.Fatal(err)
		}
		d := diagnoseFiles(t, "", path)
		if len(d.Findings) != 1 || !strings.Contains(d.Findings[0].Summary, "body is never closed") {
			t.Errorf("%s: got %+v", prefix, d.Findings)
		}
	}
}
