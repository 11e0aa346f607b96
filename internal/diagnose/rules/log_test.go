package rules

import (
	"slices"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// logOf repeats records of a process with 8 Ps until there are a thousand.
func logOf(pattern ...summary.Record) summary.Log {
	log := summary.Log{Processes: 1}
	for i := range 1000 {
		record := pattern[i%len(pattern)]
		record.At, record.Procs, record.Goroutines = time.Duration(i)*100*time.Millisecond, 8, summary.Unknown
		log.Records = append(log.Records, record)
	}
	return log
}

func TestWhatALogShows(t *testing.T) {
	busy, idle, burst := summary.Record{Threads: 10}, summary.Record{IdleProcs: 7}, summary.Record{Global: 200}
	for name, c := range map[string]struct {
		log   summary.Log
		limit *summary.Limit
		want  []string
	}{
		"busy":                  {log: logOf(busy)},
		"always crowded":        {log: logOf(burst)},
		"idle":                  {log: logOf(idle, idle, busy), want: []string{"low idle-procs"}},
		"a lull now and then":   {log: logOf(idle, busy, busy, busy)},
		"lulls between bursts":  {log: logOf(idle, burst, burst, burst), want: []string{"low idle-procs"}},
		"threads held":          {log: logOf(summary.Record{Threads: 400, IdleThreads: 3}), want: []string{"medium syscall-threads"}},
		"threads that are idle": {log: logOf(summary.Record{Threads: 400, IdleThreads: 390})},
		"over a limit":          {log: logOf(busy), limit: &summary.Limit{Cores: 1}, want: []string{"medium cpu-quota"}},
		"at a limit":            {log: logOf(busy), limit: &summary.Limit{Cores: 7.5}},
		"one record":            {log: summary.Log{Records: logOf(idle).Records[:1]}},
	} {
		out := ApplyToLog(c.log, c.limit)
		var got []string
		for _, f := range out.Findings {
			got = append(got, string(f.Severity)+" "+f.Kind)
		}
		if !slices.Equal(got, c.want) || out.Conclusive || len(out.Fine) > 0 {
			t.Errorf("%s: %v in %+v", name, got, out.Findings)
		}
	}
}

func TestALongLogsTimelineKeepsItsPeaks(t *testing.T) {
	log := logOf(summary.Record{})
	log.Records[777].Global = 99
	timeline := ApplyToLog(log, nil).Timeline
	if queue := timeline[1]; len(timeline) != 4 || len(queue.Values) > maxPoints || len(queue.Seconds) != len(queue.Values) || slices.Max(queue.Values) != 99 {
		t.Errorf("%+v", timeline)
	}
}
