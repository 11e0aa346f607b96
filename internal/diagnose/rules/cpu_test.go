package rules

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

const spinCode = `
func main() {
	go serve() // go
	wg.Wait() // join
}
func serve() { // serve
	for {
		select { // poll
		case job := <-jobs:
			handle(job) // handle
		default:
		}
	}
}
func crunch() { // crunch
	sum++ // work
}`

func TestASpinsSeverityFallsByStepsWithItsShare(t *testing.T) {
	p := newProgram(t, spinCode)
	var ranks []int
	for percent := 95; percent > 0; percent -= 3 {
		ranks = append(ranks, p.run(2, func(main *goroutine) {
			main.Compute("runtime.selectnbrecv; @poll", time.Duration(percent)*100*ms)
			main.Compute("@handle", time.Duration(100-percent)*100*ms)
		}).rankOf("spin"))
	}
	checkSweep(t, ranks)
}

func TestOneCoreThatSpinsAmongManyIsFound(t *testing.T) {
	d := newProgram(t, spinCode).run(64, func(main *goroutine) {
		main.Spawn("@serve", "@go", func(g *goroutine) { g.Compute("runtime.selectnbrecv; @poll", time.Minute) })
		main.Fork(63, "@crunch", "@go", "@join", func(g *goroutine, _ int) { g.Compute("@work", time.Second) })
	})
	if f := d.first("spin", "poll"); f.Gain.Of != report.OfCPU {
		t.Errorf("it is off the path, yet its gain is %+v", f.Gain)
	}
	if !slices.ContainsFunc(d.Cores.Parts, func(c report.CPUClass) bool { return c.Name == "polling" && math.Abs(c.Share*64-1) < 0.1 }) {
		t.Errorf("%+v", d.Cores.Parts)
	}
}

// On macOS most samples can fall in the call that wakes a thread, though the events show few switches.
func TestSamplesThatOverstateTheSchedulerAreScaledDown(t *testing.T) {
	d := newProgram(t, pipelineCode).run(2, pipeline(1, 2*ms, func(g *goroutine) {
		g.Compute("runtime.pthread_cond_signal; runtime.wakep; runtime.chanrecv1; @receive", 2*ms)
	}))
	d.healthy()
	mentions(t, strings.Join(d.Outcome.Notes, " "), "scaled down")
	if class := d.CPU.Classes[0]; class.Name != "program" || class.Share < 0.9 {
		t.Errorf("%+v", d.CPU.Classes)
	}
}

// On Windows a thread is sampled while it blocks.
func TestSamplesOfWaitingDoNotHideASpin(t *testing.T) {
	p := newProgram(t, spinCode)
	p.input.Facts.OS = "windows"
	d := p.run(2, func(main *goroutine) {
		for range 2000 {
			main.Sample(p.expand("syscall.SyscallN; @work"))
		}
		main.Compute("runtime.selectnbrecv; @poll", time.Second)
	})
	if f := d.first("spin", "poll"); f.Cost.Value < 0.9 {
		t.Errorf("it costs %v", f.Cost)
	}
}

func TestABusyTraceWithNoSamplesSaysWhatItCannotSee(t *testing.T) {
	d := newProgram(t, spinCode).run(2, func(main *goroutine) { main.Run(time.Second) })
	if !slices.Contains(d.Outcome.Unchecked, "spin") || slices.Contains(d.Outcome.Fine, "timer-churn") {
		t.Errorf("%+v", d.Outcome)
	}
	mentions(t, strings.Join(d.Outcome.Notes, " "), "no CPU samples")
}

func TestCPUGoesToThePackageThatSpendsIt(t *testing.T) {
	p := newProgram(t, "func run() {\nlib.Publish() // call\nsum++ // own\n}")
	d := p.run(2, func(main *goroutine) {
		main.Compute("fmt.Sprintf; log/slog.Debug; lib.Publish; @call", 600*ms)
		main.Compute("lib.Publish; @call", 150*ms)
		main.Compute("@own", 250*ms)
		main.Compute("runtime.traceStack; lib.Publish; @call", 400*ms)
	})
	d.healthy()
	if d.CPU.Samples != 100 || len(d.CPU.Packages) != 2 {
		t.Fatalf("%+v", d.CPU)
	}
	if got := d.CPU.Packages[0]; got.Path != "log/slog" || math.Abs(got.Share-0.6) > 1e-9 || got.Through != "example.com/lib" {
		t.Errorf("%+v", got)
	}
	if got := d.CPU.Packages[1]; !got.Own || got.Caller.Line != p.line("own") {
		t.Errorf("%+v", got)
	}
}

func TestMeasuredThrottling(t *testing.T) {
	p := newProgram(t, spinCode)
	busy := func(main *goroutine) {
		main.Fork(8, "@crunch", "@go", "@join", func(g *goroutine, _ int) { g.Compute("@work", time.Second) })
	}
	p.input.Limit = &summary.Limit{Cores: 1.5, Periods: 10, Throttled: 10, ThrottledTime: 6500 * ms, Ignored: summary.OldGoLine}
	found := p.run(8, busy).Findings
	if len(found) != 1 || found[0].Severity != report.High || found[0].Try["GOMAXPROCS"] != "2" {
		t.Fatalf("%+v", found)
	}
	mentions(t, found[0].Summary+found[0].Fix, "81% of the run", "go line")

	p.input.Limit = &summary.Limit{Cores: 1.5, Periods: 10}
	if out := p.run(8, busy).Outcome; len(out.Findings) > 0 || !slices.Contains(out.Fine, "cpu-quota") {
		t.Errorf("never throttled, yet %+v", out)
	}
}
