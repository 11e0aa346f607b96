package speed

import (
	"bufio"
	"errors"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/exp/trace"

	"github.com/schedscope/schedscope/internal/sys/proc"
)

var (
	megabytes = flag.Int64("mb", 100, "the size of the trace")
	parked    = flag.Int("parked", 0, "how many goroutines wait throughout")
	peer      = flag.Bool("peer", false, "also run go tool trace, which needs about 60 times the trace's size in memory")
)

// BenchmarkDiagnose reports the time of `schedscope diagnose --json` as a share of that which x/exp/trace takes
// to read the events and do nothing with them, and its peak memory.
func BenchmarkDiagnose(b *testing.B) {
	dir := b.TempDir()
	tool, recorder, name := filepath.Join(dir, "schedscope.exe"), filepath.Join(dir, "busy.exe"), filepath.Join(dir, "trace")
	goCommand(b, "build", "-o", tool, "../../../cmd/schedscope")
	goCommand(b, "build", "-o", recorder, "./testdata/busy")
	measure(b, recorder, name, strconv.FormatInt(*megabytes, 10), strconv.Itoa(*parked))

	var ours, viewer proc.Usage
	var bare time.Duration
	for b.Loop() {
		add(&ours, measure(b, tool, "diagnose", "--json", name))
		bare += timeBareDecode(b, name)
		if *peer {
			add(&viewer, measure(b, goCommand(b, "tool", "-n", "trace"), "-pprof=sched", name))
		}
	}
	b.ReportMetric(ours.Wall.Seconds()/bare.Seconds(), "of-bare-decode")
	b.ReportMetric(float64(*megabytes*int64(b.N))/ours.Wall.Seconds(), "MB/s")
	b.ReportMetric(float64(ours.PeakBytes)/1e6, "peak-MB")
	if *peer {
		b.ReportMetric(viewer.Wall.Seconds()/ours.Wall.Seconds(), "x-faster")
		b.ReportMetric(float64(viewer.PeakBytes)/float64(ours.PeakBytes), "x-leaner")
	}
}

func add(total *proc.Usage, one proc.Usage) {
	total.Wall += one.Wall
	total.PeakBytes = max(total.PeakBytes, one.PeakBytes)
}

func goCommand(b *testing.B, args ...string) string {
	output, err := exec.CommandContext(b.Context(), "go", args...).CombinedOutput()
	if err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return strings.TrimSpace(string(output))
}

func measure(b *testing.B, path string, args ...string) proc.Usage {
	result, err := proc.Run(b.Context(), proc.Command{Path: path, Args: args}, time.Hour)
	if err != nil {
		b.Fatal(filepath.Base(path), err)
	}
	return result.Usage
}

func timeBareDecode(b *testing.B, name string) time.Duration {
	file, err := os.Open(name)
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	start := time.Now()
	reader, err := trace.NewReader(bufio.NewReaderSize(file, 1<<20))
	for err == nil {
		_, err = reader.ReadEvent()
	}
	if !errors.Is(err, io.EOF) {
		b.Fatal(err)
	}
	return time.Since(start)
}
