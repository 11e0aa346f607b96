package aggregate

import (
	"bufio"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"runtime/trace"
	"sync"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/exectrace"
)

var megabytes = flag.Int64("mb", 100, "the size of the benchmark's trace")

// BenchmarkRead summarizes a trace of a relay and a fan-out, and decodes it with one
// reader that only counts. It reports the first time as a share of the second.
func BenchmarkRead(b *testing.B) {
	name := recordBusyTrace(b)
	var ours, bare time.Duration
	for b.Loop() {
		var counted, truth int64
		ours += timeOn(b, name, func(file *os.File) {
			result, err := Read(b.Context(), file, 0, exectrace.Options{})
			if err != nil {
				b.Fatal(err)
			}
			counted = result.Switches
		})
		bare += timeOn(b, name, func(file *os.File) { truth = countSwitches(b, bufio.NewReader(file)) })
		if counted != truth {
			b.Fatalf("%d switches, want %d", counted, truth)
		}
	}
	b.ReportMetric(ours.Seconds()/bare.Seconds(), "of-bare-decode")
	b.ReportMetric(float64(*megabytes*int64(b.N))/ours.Seconds(), "MB/s")
}

func timeOn(b *testing.B, name string, use func(*os.File)) time.Duration {
	file, err := os.Open(name)
	if err != nil {
		b.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	start := time.Now()
	use(file)
	return time.Since(start)
}

func recordBusyTrace(b *testing.B) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "busy.trace"))
	if err := errors.Join(err, trace.Start(file)); err != nil {
		b.Fatal(err)
	}
	for info, err := file.Stat(); err == nil && info.Size() < *megabytes*1e6; info, err = file.Stat() {
		var wg sync.WaitGroup
		items := make(chan int)
		wg.Go(func() {
			for range items {
				wg.Go(func() {})
			}
		})
		for i := range 10_000 {
			items <- i
		}
		close(items)
		wg.Wait()
	}
	trace.Stop()
	if err := file.Close(); err != nil {
		b.Fatal(err)
	}
	return file.Name()
}
