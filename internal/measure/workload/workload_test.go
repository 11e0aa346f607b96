package workload

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/proc"
)

func TestPrintedMetric(t *testing.T) {
	for _, c := range []struct{ pattern, output, want string }{
		{`rate (\S+)`, "rate 1\nrate 2.5e3\n", "2500 value"},
		{`\S+ msg/s`, "sent 1,234,567.5 msg/s\n", "1.2345675e+06 value"},
		{`^(\d+)$`, "x 1\r\n42\r\n", "42 value"},
		{`p99=(\S+)`, "p99=980µs", "0.00098 sec"},
		{`p99=(.+)`, "p99=.5 ms", "0.0005 sec"},
		{`took \S+`, "took 1m1.5s", "61.5 sec"},
		{`(\d+ rows)`, "0 rows", "0 value"},
		{`d=(\S+)`, "d=-3", "-3 value"},
		{`p99=(?P<p99>\S+)`, "p99=2ms", "0.002 sec"},
		{`(\d+) of (\d+)`, "3 of 4", "3 value"},
		{`(?P<n>\d+) (?P<unit>\w+)`, "3 rows", "3 value"},
		{`p99=\d+`, "p99=12", "expects one number"},
		{`rate (\S+)`, "rate 1,5", "expects one number"},
		{`rate (\S+)`, "rate NaN", "expects one number"},
		{`rate (\S+)`, "all done", "printed nothing that matches"},
	} {
		metric, err := CompileMetric(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		work := &Workload{Options: Options{Metric: metric}}
		readings, err := work.printedReadings(run{Result: proc.Result{Output: []byte(c.output)}})
		if err != nil {
			if !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s in %q: got %v, want %s", c.pattern, c.output, err, c.want)
			}
			continue
		}
		got := fmt.Sprint(readings[0].Value, " ", readings[0].Unit)
		if len(readings) != 1 || readings[0].Name != c.pattern || !readings[0].Scored || got != c.want {
			t.Errorf("%s in %q: got %+v, want %s", c.pattern, c.output, readings, c.want)
		}
	}
}

func TestEachNamedGroupIsAMetric(t *testing.T) {
	const output = "p50=9ms p99=90ms\nGET p50=1ms p99=12ms\n350 req/s\n"
	for pattern, want := range map[string]string{
		`p50=(?P<p50>\S+) p99=(?P<p99>\S+)`:       "p50=0.001 p99=0.012",
		`p99=(?P<p99>\S+)|(?P<rate>\d+) req/s`:    "p99=0.012 rate=350(higher)",
		`(GET) \S+ p99=(?P<p99>\S+)`:              "p99=0.012(higher)",
		`p50=(\S+) p99=(?P<p99>\S+)`:              `p50=(\S+) p99=(?P<p99>\S+)=0.001 p99=0.012`,
		`p9=(?P<a>\S+)|p99=(?P<a>\S+)|(?P<b>350)`: "a=0.012 b=350(higher)",
	} {
		metric, err := CompileMetric(pattern)
		if err != nil {
			t.Fatal(err)
		}
		for _, every := range []bool{true, false} {
			work := &Workload{Options: Options{Metric: metric, HigherIsBetter: true, ScoreEveryMetric: every}}
			readings, err := work.printedReadings(run{Result: proc.Result{Output: []byte(output)}})
			var got []string
			for i, r := range readings {
				got = append(got, fmt.Sprint(r.Name, "=", r.Value, map[bool]string{true: "(higher)"}[r.HigherIsBetter]))
				if r.Scored != (every || i == 0) {
					t.Errorf("%s: %s is scored: %v", pattern, r.Name, r.Scored)
				}
			}
			if strings.Join(got, " ") != want || err != nil {
				t.Errorf("%s: got %q, %v; want %s", pattern, got, err, want)
			}
		}
	}
}

func TestWhatARunPrintsInVainGetsANote(t *testing.T) {
	metric, _ := CompileMetric(`p50=(?P<p50>\S+) p99=(?P<p99>\S+)`)
	work := &Workload{Options: Options{Bench: ".", Metric: metric}}
	output := []byte("BenchmarkA 10 5 ns/op\nBenchmarkB 10 NaN ns/op\np50=1ms p99=NaN\n")
	for range 2 {
		if _, err := work.read(run{Result: proc.Result{Output: output}}, nil); err != nil {
			t.Fatal(err)
		}
	}
	notes := work.Notes()
	if len(notes) != 2 || !strings.Contains(notes[0], "BenchmarkB") || !strings.Contains(notes[1], "p99") {
		t.Errorf("got %q", notes)
	}
}

func TestAnExportedGOMAXPROCSSuffixesNamesOnOneCPU(t *testing.T) {
	t.Setenv("GOMAXPROCS", "4")
	work := &Workload{Options: Options{Bench: "."}}
	readings, err := work.benchmarkReadings([]byte("BenchmarkSort-4 10 5 ns/op"), report.Setting{report.CPUs: "0"})
	if err != nil || readings[0].Name != "Sort" {
		t.Errorf("got %+v, %v", readings, err)
	}
}

func TestBenchmarkNamesDoNotDependOnProcs(t *testing.T) {
	work := &Workload{Options: Options{Bench: "."}}
	for procs, line := range map[string]string{
		"1": "BenchmarkSort/n-64 10 5 ns/op", "4": "BenchmarkSort/n-64-4 10 5 ns/op",
	} {
		outcome := proc.Result{Output: []byte(line), Usage: proc.Usage{Wall: time.Second}}
		readings, err := work.read(run{Result: outcome}, report.Setting{"GOMAXPROCS": procs})
		if err != nil || len(readings) != 1 || readings[0].Name != "Sort/n-64" || !readings[0].Scored {
			t.Errorf("at GOMAXPROCS=%s: %+v, %v", procs, readings, err)
		}
	}
}
