package workload

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"github.com/schedscope/schedscope/internal/measure/benchfile"
	"github.com/schedscope/schedscope/internal/measure/stats"
	"github.com/schedscope/schedscope/internal/measure/trial"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/cpuset"
	"github.com/schedscope/schedscope/internal/sys/proc"
)

// read scores the printed metric if there is one, else each benchmark, else the wall time.
func (w *Workload) read(result run, setting report.Setting) ([]trial.Reading, error) {
	readings := usageReadings(result.Usage)
	if w.Bench != "" {
		benchmarks, err := w.benchmarkReadings(result.Output, setting)
		if err != nil {
			return nil, err
		}
		// A faster benchmark does more iterations, so of the process's usage only its memory says anything.
		readings = append(benchmarks,
			slices.DeleteFunc(readings, func(r trial.Reading) bool { return r.Quantity != report.PeakMemory })...)
	}
	if w.Metric == nil {
		return readings, nil
	}
	for i := range readings {
		readings[i].Scored = false
	}
	printed, err := w.printedReadings(result)
	return append(printed, readings...), err
}

func usageReadings(usage proc.Usage) []trial.Reading {
	readings := []trial.Reading{
		{Quantity: report.WallTime, Value: usage.Wall.Seconds(), Scored: true},
		{Quantity: report.CPUTime, Value: usage.CPU.Seconds()},
	}
	if usage.PeakBytes > 0 {
		readings = append(readings, trial.Reading{Quantity: report.PeakMemory, Value: float64(usage.PeakBytes)})
	}
	if switches := usage.Switches; switches != nil {
		readings = append(readings,
			trial.Reading{Quantity: report.VoluntarySwitches, Value: float64(switches.Voluntary)},
			trial.Reading{Quantity: report.InvoluntarySwitches, Value: float64(switches.Involuntary)})
	}
	return readings
}

func (w *Workload) benchmarkReadings(output proc.Output, setting report.Setting) (readings []trial.Reading, err error) {
	file := benchfile.Parse(string(output))
	if len(file.Series) == 0 {
		return nil, output.Failure("ran no benchmark that matches %q", w.Bench)
	}
	if note := file.DroppedNote("a run's output"); note != "" {
		w.note("", note)
	}
	// Names must not depend on GOMAXPROCS, or the variants of a sweep would have none in common.
	suffixed := !w.hasOneProc(setting) && file.EndsAlike()
	for _, series := range file.Series {
		higher, known := file.Direction(series.Unit)
		quantity := report.Quantity{
			Name: series.Name, Unit: series.Unit, HigherIsBetter: higher || !known && w.HigherIsBetter,
		}
		if suffixed {
			quantity.Name = benchfile.WithoutProcs(series.Name)
		}
		readings = append(readings, trial.Reading{
			Quantity: quantity, Value: stats.Summarize(series.Values).Median, Scored: series.Primary,
		})
	}
	return readings, nil
}

func (w *Workload) hasOneProc(setting report.Setting) bool {
	usual := runtime.GOMAXPROCS(0)
	if set, err := cpuset.Parse(setting[report.CPUs]); err == nil {
		usual = min(usual, len(set))
	}
	return cmp.Or(setting["GOMAXPROCS"], fmt.Sprint(cmp.Or(w.ExportedProcs(), usual))) == "1"
}
