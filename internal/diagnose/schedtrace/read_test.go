package schedtrace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

const unknown = summary.Unknown

func mustRead(t *testing.T, text string) summary.Log {
	t.Helper()
	result, err := Read(t.Context(), strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return result.Log
}

// madeUp returns a record, and the writes in which one version of the runtime would print it.
func madeUp(random *rand.Rand, ms int) (summary.Record, []string) {
	r := summary.Record{At: time.Duration(ms) * time.Millisecond, Procs: 1 + random.IntN(5), Threads: 3 + random.IntN(300), Global: random.IntN(900), Goroutines: unknown}
	r.IdleProcs, r.IdleThreads = random.IntN(r.Procs+1), random.IntN(r.Threads)
	var writes []string
	emit := func(parts ...any) {
		for _, part := range parts {
			writes = append(writes, fmt.Sprint(part))
		}
	}
	emit("SCHED ", ms, "ms: gomaxprocs=", r.Procs, " idleprocs=", r.IdleProcs, " threads=", r.Threads, " spinningthreads=", 1)
	if random.IntN(2) == 0 {
		emit(" needspinning=", 0)
	}
	emit(" idlethreads=", r.IdleThreads, " runqueue=", r.Global)
	var local []string
	for range r.Procs {
		n := random.IntN(257)
		r.Local, local = r.Local+n, append(local, fmt.Sprint(n))
	}
	switch random.IntN(3) {
	case 0:
		emit(" [", strings.Join(local, " "), "]\n")
	case 1:
		emit(" [ ", strings.Join(local, " "), " ] schedticks=[ 7 8 ]\n")
	default:
		emit(" gcwaiting=false nmidlelocked=0 stopwait=0 sysmonwait=false\n")
		for i, n := range local {
			emit("  P", i, ": status=1 schedtick=5 syscalltick=0 m=0 runqsize=", n, " gfreecnt=0 timerslen=0\n")
		}
		emit("  M0: p=1 curg=1 mallocing=0\n  G1: status=4(force gc (idle)) m=nil\n  G2: status=6() m=nil\n  G3: status=1() m=nil\n  G17: status=11() m=nil\n")
		r.Goroutines = 2
	}
	return r, writes
}

func madeUpLog(random *rand.Rand) (records []summary.Record, writes []string) {
	for i := range 1 + random.IntN(6) {
		r, w := madeUp(random, i*100+i*random.IntN(3))
		records, writes = append(records, r), slices.Concat(writes, w, []string{"2026/01/02 15:04:05 pool threads=9 queue=[1 2] gomaxprocs=8\n"})
	}
	return records, writes
}

func eachLine(change func(string) string) func(string) string {
	return func(text string) string {
		var out strings.Builder
		for line := range strings.Lines(text) {
			out.WriteString(change(line))
		}
		return out.String()
	}
}

func prefixed(prefix string) func(string) string {
	return eachLine(func(line string) string { return prefix + line })
}

var shapes = map[string]func(string) string{
	"clean":      func(text string) string { return text },
	"CRLF":       strings.NewReplacer("\n", "\r\n\r\n").Replace,
	"joined":     strings.NewReplacer("\n", " ").Replace,
	"wrapped":    strings.NewReplacer(" idlethreads", "\nidlethreads", " [", "\n[", "ms: ", "ms:\n").Replace,
	"journald":   prefixed("Jan 02 15:04:05 host app[4242]: "),
	"Kubernetes": prefixed("2026-01-02T15:04:05.123456789Z stderr F "),
	"Compose":    prefixed("\x1b[36mapi-1  |\x1b[0m "),
	"newest first": func(text string) string {
		lines := slices.Collect(strings.Lines(text))
		slices.Reverse(lines)
		return strings.Join(lines, "")
	},
	"Docker": eachLine(func(line string) string {
		entry, _ := json.Marshal(map[string]string{"log": line, "stream": "stderr"})
		return string(entry) + "\n"
	}),
}

func TestEveryShapeReadsLikeACleanLog(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for range 100 {
		want, writes := madeUpLog(random)
		for name, shape := range shapes {
			text := shape(strings.Join(writes, ""))
			if got := mustRead(t, text); !slices.Equal(got.Records, want) || got.Read != len(want) {
				t.Fatalf("%s: got %v, want %v, from\n%s", name, got, want, text)
			}
		}
	}
}

func TestATornRecordLosesValuesButInventsNone(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	for range 3000 {
		want, writes := madeUp(random, 300)
		noise := []string{"2026/01/02 15:04:05 request 303\n", "15 items done\n", "done\n", "{\"n\":1}\n"}[random.IntN(4)]
		text := strings.Join(slices.Insert(writes, random.IntN(len(writes)), noise), "")
		log := mustRead(t, text)
		got, lost := log.Records[0], 0
		for _, pair := range [][2]int{
			{int(got.At), int(want.At)}, {got.Procs, want.Procs}, {got.IdleProcs, want.IdleProcs}, {got.Threads, want.Threads},
			{got.IdleThreads, want.IdleThreads}, {got.Global, want.Global}, {got.Local, want.Local},
		} {
			if pair[0] == unknown {
				lost++
			} else if pair[0] != pair[1] {
				lost = 99
			}
		}
		if log.Read != 1 || lost > 2 {
			t.Fatalf("got %v, want %v, from\n%s", log, want, text)
		}
	}
}

func TestTrimmedRecords(t *testing.T) {
	got := mustRead(t, "gomaxprocs=2 idleprocs=1 runqueue=0 [0 0]\ngomaxprocs=2 idleprocs=0 runqueue=30 [7 13]")
	want := summary.Record{At: unknown, Procs: 2, Threads: unknown, IdleThreads: unknown, Global: 30, Local: 20, Goroutines: unknown}
	if len(got.Records) != 2 || got.Records[1] != want {
		t.Errorf("%v", got)
	}
}

func TestTheProgramsRecordsAreToldFromTheGoCommands(t *testing.T) {
	const goCommand, compiler, program = 11, 12, 13
	for name, order := range map[string][][2]int{
		"a long build": {{goCommand, 0}, {goCommand, 101}, {compiler, 0}, {goCommand, 205}, {compiler, 104}, {goCommand, 309}, {compiler, 210},
			{program, 0}, {goCommand, 411}, {program, 102}, {goCommand, 515}, {program, 203}, {goCommand, 620}},
		"a build within one period": {{goCommand, 0}, {program, 0}, {goCommand, 1003}, {program, 1008}, {goCommand, 2010}, {program, 2009}},
		"a restart at the end":      {{program, 5000}, {program, 6000}, {program, 7000}, {compiler, 0}},
	} {
		var text strings.Builder
		for _, record := range order {
			fmt.Fprintf(&text, "SCHED %dms: gomaxprocs=2 idleprocs=0 threads=%d runqueue=0 [0 0]\n", record[1], record[0])
		}
		for _, shape := range []string{"clean", "newest first"} {
			got := mustRead(t, shapes[shape](text.String()))
			mixed := slices.ContainsFunc(got.Records, func(r summary.Record) bool { return r.Threads != program })
			if got.Read != len(order) || len(got.Records) != 3 || mixed {
				t.Errorf("%s, %s: %v", name, shape, got)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	const record = "SCHED 1ms: gomaxprocs=2 idleprocs=0\n"
	for want, text := range map[string]string{
		"a line over": strings.Repeat("x", 200), "with no scheduler record": strings.Repeat("\n", 2000), "5 records": strings.Repeat(record, 9),
	} {
		if _, err := read(t.Context(), strings.NewReader(text), limits{line: 100, silence: 1000, records: 5}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func BenchmarkRead(b *testing.B) {
	random := rand.New(rand.NewPCG(10, 10))
	var plain, detailed strings.Builder
	for i := range 100_000 {
		_, writes := madeUp(random, i*100)
		if text := strings.Join(writes, ""); strings.Contains(text, "gcwaiting") {
			detailed.WriteString(text)
		} else {
			plain.WriteString(text)
		}
	}
	for _, c := range [][2]string{
		{"records", plain.String()},
		{"details", detailed.String()},
		{"newest-first", shapes["newest first"](plain.String())},
		{"blank", "SCHED 0ms: gomaxprocs=2\n" + strings.Repeat("\n", 10e6)},
	} {
		b.Run(c[0], func(b *testing.B) {
			b.SetBytes(int64(len(c[1])))
			for b.Loop() {
				if _, err := Read(b.Context(), strings.NewReader(c[1])); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func FuzzRead(f *testing.F) {
	random := rand.New(rand.NewPCG(9, 9))
	_, writes := madeUpLog(random)
	for _, shape := range shapes {
		f.Add(shape(strings.Join(writes, "")))
	}
	f.Fuzz(func(t *testing.T, text string) {
		log, err := Read(context.Background(), strings.NewReader(text))
		if errors.Is(err, ErrNoRecords) {
			return
		}
		if err != nil || len(log.Records) == 0 || len(log.Records) > log.Read {
			t.Fatalf("%v, %v", log, err)
		}
		for i, r := range log.Records {
			if i > 0 && r.At < log.Records[i-1].At || r.Procs == 0 || r.Procs > 0 && r.IdleProcs > r.Procs || r.Local < unknown {
				t.Fatalf("record %d of %v", i, log)
			}
		}
	})
}
