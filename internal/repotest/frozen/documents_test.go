package frozen

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"
	"golang.org/x/perf/benchfmt"

	"github.com/schedscope/schedscope/internal/cli"
)

// saved are documents that the tool wrote, with their paths shortened. Users have
// files like them, so none is ever edited or made again.
var saved = []struct {
	file    string
	formats string // beside JSON
	// shows must be in the text, the Markdown, the page and the SARIF.
	shows string
}{
	{"schema1/diagnosis-trace.json", "text markdown html sarif pprof", "ping-pong"},
	{"schema1/diagnosis-deadlock.json", "text markdown html sarif pprof", "enqueueNext"},
	{"schema1/diagnosis-verified.json", "text markdown html sarif pprof", "GOGC=400"},
	{"schema1/diagnosis-log.json", "text markdown html sarif", "cpu-quota"},
	{"schema1/diagnosis-several.json", "text markdown html sarif", "ping-pong"},
	{"schema1/fix.json", "text markdown html", "connections := 24"},
	{"schema1/fix-setting.json", "text markdown html", "GOGC="},
	{"schema1/diagnosis-budgets.json", "text markdown html sarif pprof", "pool-limit"},
	{"schema1/diagnosis-requests.json", "text markdown html sarif pprof", "GET /books/"},
	{"schema1/diagnosis-flagged.json", "text markdown html sarif pprof", "for which the trace was saved"},
	{"schema1/diagnosis-dump.json", "text markdown html sarif", "main.transfer"},
	{"schema1/diagnosis-profiles.json", "text markdown html sarif pprof", "main.post"},
	{"schema1/tune.json", "text markdown html bench", "GOGC=200"},
	{"schema1/compare-programs.json", "text markdown html bench", "wall time"},
	{"schema1/compare-benchmarks.json", "text markdown html bench", "Quote"},
	{"schema1/compare-diagnoses.json", "text markdown html", "enqueueNext"},
	{"schema1/compare-dumps.json", "text markdown html", "goroutine-leak"},
	{"schema1/lab.json", "text markdown html bench", "time.After"},
	{"schema1/lab-list.json", "text markdown html", "mqtt"},
	{"schema1/vet.json", "text markdown html sarif", "lostsend"},
	{"schema1/vet-fixed.json", "text markdown html sarif", "busyloop"},
}

func schedscope(t *testing.T, args ...string) []byte {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := cli.Main(args, nil, &stdout, &stderr); status != 0 {
		t.Fatalf("schedscope %s exits %d: %s", strings.Join(args, " "), status, &stderr)
	}
	return stdout.Bytes()
}

func readFile(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func decode(t *testing.T, data []byte) (value any) {
	t.Helper()
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// losses says where now lacks a value that was has. It may have more fields.
func losses(path string, was, now any) (all []string) {
	switch was := was.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range was {
			if kept, ok := fields[name]; ok {
				all = append(all, losses(path+"."+name, value, kept)...)
			} else {
				all = append(all, path+"."+name+" is gone")
			}
		}
	case []any:
		list, ok := now.([]any)
		if !ok || len(list) != len(was) {
			return []string{fmt.Sprintf("%s is no longer a list of %d", path, len(was))}
		}
		for i := range was {
			all = append(all, losses(fmt.Sprintf("%s[%d]", path, i), was[i], list[i])...)
		}
	default:
		if was != now {
			all = append(all, fmt.Sprintf("%s was %v, and is %v", path, was, now))
		}
	}
	return all
}

func TestLossesAreSeen(t *testing.T) {
	const was = `{"a": [{"b": 1}], "c": null, "d": []}`
	for now, want := range map[string][]string{
		`{"a": [{"b": 1, "new": 2}], "c": null, "d": []}`: nil,
		`{"a": [{"B": 1}], "c": null, "d": []}`:           {".a[0].b is gone"},
		`{"a": [{"b": [1]}], "c": null, "d": []}`:         {".a[0].b was 1, and is [1]"},
		`{"a": [{"b": 1}], "d": []}`:                      {".c is gone"},
		`{"a": [{"b": 1}], "c": null, "d": null}`:         {".d is no longer a list of 0"},
	} {
		if got := losses("", decode(t, []byte(was)), decode(t, []byte(now))); !slices.Equal(got, want) {
			t.Errorf("%s has lost %q, want %q", now, got, want)
		}
	}
}

func TestSavedDocumentsKeepEveryField(t *testing.T) {
	for _, document := range saved {
		name := filepath.Join("testdata", document.file)
		for _, loss := range losses("", decode(t, readFile(t, name)), decode(t, schedscope(t, "report", "--json", name))) {
			t.Errorf("%s: %s", document.file, loss)
		}
	}
}

func TestSavedDocumentsRender(t *testing.T) {
	for _, document := range saved {
		for format := range strings.FieldsSeq(document.formats) {
			t.Run(document.file+"/"+format, func(t *testing.T) {
				output := render(t, filepath.Join("testdata", document.file), format)
				switch format {
				case "pprof":
					checkProfile(t, output, sampleTypes(document.file))
				case "bench":
					checkBenchmarks(t, output)
				default:
					// Markdown escapes punctuation with backslashes.
					if !strings.Contains(strings.ReplaceAll(string(output), `\`, ""), document.shows) {
						t.Errorf("%q is not in:\n%s", document.shows, output)
					}
				}
			})
		}
	}
}

func render(t *testing.T, name, format string) []byte {
	t.Helper()
	if format != "html" && format != "pprof" {
		return schedscope(t, "report", "--format", format, name)
	}
	file := filepath.Join(t.TempDir(), "output")
	schedscope(t, "report", "--"+format, file, name)
	return readFile(t, file)
}

// sampleTypes are the columns of a saved diagnosis as a profile.
func sampleTypes(file string) []string {
	ofTrace := []string{"cpu", "delay", "blocked", "switches"}
	switch strings.TrimPrefix(file, "schema1/diagnosis-") {
	case "budgets.json", "requests.json", "flagged.json":
		return append(ofTrace, "time")
	case "profiles.json":
		return []string{"blocked", "time"}
	}
	return ofTrace
}

func checkProfile(t *testing.T, data []byte, want []string) {
	t.Helper()
	p, err := profile.ParseData(data)
	if err != nil {
		t.Fatal(err)
	}
	var types []string
	for _, sampleType := range p.SampleType {
		types = append(types, sampleType.Type)
	}
	if len(p.Sample) == 0 || !slices.Equal(types, want) {
		t.Errorf("got %d samples of %q, want some of %q", len(p.Sample), types, want)
	}
}

func checkBenchmarks(t *testing.T, data []byte) {
	t.Helper()
	results := 0
	for reader := benchfmt.NewReader(bytes.NewReader(data), "output"); reader.Scan(); {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			t.Error(record)
		case *benchfmt.Result:
			results++
		}
	}
	if lines := bytes.Count(data, []byte("\nBenchmark")); results == 0 || results != lines {
		t.Errorf("benchstat reads %d of the %d results in:\n%s", results, lines, data)
	}
}

func TestSavedDocumentsCompare(t *testing.T) {
	for _, test := range []struct{ before, after, want string }{
		{"schema1/diagnosis-trace.json", "schema1/diagnosis-deadlock.json", "1 new, 1 gone."},
		{"schema1/diagnosis-several.json", "schema1/diagnosis-trace.json", "1 unchanged."},
		{"schema1/diagnosis-trace.json", "schema1/diagnosis-budgets.json", "earlier release"},
		{"schema1/diagnosis-several.json", "schema1/diagnosis-requests.json", "1 new, "},
		{"schema1/diagnosis-requests.json", "schema1/diagnosis-requests.json", "GET /books/"},
		{"schema1/diagnosis-deadlock.json", "schema1/diagnosis-dump.json", "1 new, 1 gone."},
		{"schema1/diagnosis-dump.json", "schema1/diagnosis-profiles.json", "lock-contention:main.post"},
		{"schema1/lab.json", "schema1/lab.json", "timer: "},
	} {
		got := schedscope(t, "compare", "--stat", "welch", filepath.Join("testdata", test.before), filepath.Join("testdata", test.after))
		if !bytes.Contains(got, []byte(test.want)) {
			t.Errorf("%s and %s: %q is not in:\n%s", test.before, test.after, test.want, got)
		}
	}
}

func TestEverySavedDocumentIsListed(t *testing.T) {
	if files, err := filepath.Glob(filepath.Join("testdata", "schema*", "*")); err != nil || len(files) != len(saved) {
		t.Errorf("the tests open %d of %q (%v)", len(saved), files, err)
	}
}
