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
		{`p99=\d+`, "p99=12", "expects one number"},
		{`rate (\S+)`, "rate 1,5", "expects one number"},
		{`rate (\S+)`, "rate NaN", "expects one number"},
		{`rate (\S+)`, "all done", "printed nothing that matches"},
	} {
		metric, err := CompileMetric(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		reading, err := (&Workload{Options: Options{Metric: metric}}).printedReading(run{Result: proc.Result{Output: []byte(c.output)}})
		if got := fmt.Sprint(reading.Value, " ", reading.Unit); got != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s in %q: got %s, %v; want %s", c.pattern, c.output, got, err, c.want)
		}
	}
}

func TestBenchmarkNamesDoNotDependOnProcs(t *testing.T) {
	work := &Workload{Options: Options{Bench: "."}}
	for procs, line := range map[string]string{"1": "BenchmarkSort/n-64 10 5 ns/op", "4": "BenchmarkSort/n-64-4 10 5 ns/op"} {
		outcome := proc.Result{Output: []byte(line), Usage: proc.Usage{Wall: time.Second}}
		readings, err := work.read(run{Result: outcome}, report.Setting{"GOMAXPROCS": procs})
		if err != nil || len(readings) != 1 || readings[0].Name != "Sort/n-64" || !readings[0].Scored {
			t.Errorf("at GOMAXPROCS=%s: %+v, %v", procs, readings, err)
		}
	}
}
