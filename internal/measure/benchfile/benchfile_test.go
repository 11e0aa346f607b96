package benchfile

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/schedscope/schedscope/internal/repotest/seeded"
)

func describe(file *File) (lines []string) {
	for _, series := range file.Series {
		lines = append(lines,
			fmt.Sprintf("%s %s %s %.6g %v", series.Package, series.Name, series.Unit, series.Values, series.Primary))
	}
	return lines
}

func TestParse(t *testing.T) {
	file := Parse("goos: linux\npkg: example/a\ncpu: Some CPU @ 2GHz\n" +
		"BenchmarkPut\n" +
		"BenchmarkPut-8   \t     100\t      1500 ns/op\t  0.00 MB/s\t       0 allocs/op\n" +
		"BenchmarkPut-8   \t2024/01/02 10:00:00 opened 3 files\nretry 5 2 times\n     100\t      1700 ns/op\t " +
		" 2.50 MB/s\t       1 allocs/op\n" +
		"--- BENCH: BenchmarkPut-8\n    a_test.go:9: 12 34 things\n" +
		"BenchmarkHits-8  \t       1\t       NaN ratio\t 7 hits\n" +
		"BenchmarkBad-8   \t--- FAIL: BenchmarkBad-8\n   5\t 3 ns/op\n" +
		"BenchmarkCut-8   \t     100\t      15")
	want := []string{
		"example/a Put-8 sec/op [1.5e-06 1.7e-06] true", "example/a Put-8 B/s [0 2.5e+06] false",
		"example/a Put-8 allocs/op [0 1] false", "example/a Hits-8 hits [7] true",
	}
	if got := describe(file); !slices.Equal(got, want) || !file.Failed || file.CPU != "Some CPU @ 2GHz" {
		t.Errorf("got %q, failed %v, on %q", got, file.Failed, file.CPU)
	}
}

func TestAUnitMayBeAnyWord(t *testing.T) {
	for _, unit := range []string{"99th-ns", "99.9%-ns", "1m-load", "%", "µs/msg", "50"} {
		for _, torn := range []string{"", "a log line\n"} {
			file := Parse("BenchmarkTail-2 \t" + torn + " 1000\t 101 ns/op\t 301 " + unit + "\n")
			if len(file.Series) != 2 || len(file.Dropped) > 0 {
				t.Errorf("%s: got %q, and dropped %q", unit, describe(file), file.Dropped)
			}
		}
	}
}

func TestNoResultIsDroppedInSilence(t *testing.T) {
	const whole = "BenchmarkOK-2 \t 10\t 5 ns/op\n"
	for _, damaged := range []string{
		"BenchmarkX-2 \t 100\t 15",
		"BenchmarkX-2 100 15",
		"BenchmarkX-2 \t 100\t 15 ns/op connection closed by peer",
		"BenchmarkX-2 \tlog line",
		"BenchmarkX-2 100 1.2.3 ns/op",
		"BenchmarkX-2 100 1,500 ns/op",
		"BenchmarkX-2 99999999999999999999 1 ns/op",
		"BenchmarkX-2 100 +Inf ns/op",
		"[job]BenchmarkX-2 100 15 ns/op",
		"BenchmarkX-2 100 15 ns/op" + strings.Repeat(" 1 x", maxLineLength),
	} {
		for _, text := range []string{whole + damaged, damaged + "\n" + whole} {
			file := Parse(text)
			if note := file.DroppedNote("a.txt"); len(file.Series) != 1 || !strings.Contains(note, "1 result of a.txt") ||
				!strings.Contains(note, "BenchmarkX-2") {
				t.Errorf("%.60q gives %q, and the note %q", text, describe(file), note)
			}
		}
	}
}

func TestDirection(t *testing.T) {
	file := Parse("Unit score better=higher\nUnit errors/s better=lower\nUnit size assume=exact\n")
	for unit, want := range map[string][2]bool{
		"sec/op": {false, true}, "B/s": {true, true}, "msgs/s": {true, true}, "qps": {true, true}, "p99-sec": {false, true},
		"locks/op": {false, true}, "score": {true, true}, "errors/s": {false, true}, "hit-ratio": {false, false},
	} {
		if higher, known := file.Direction(unit); [2]bool{higher, known} != want {
			t.Errorf("%s: higher %v, known %v; want %v", unit, higher, known, want)
		}
	}
	if !file.Exact("size") || file.Exact("score") {
		t.Error("only size is exact")
	}
}

func TestEveryWayOfSavingReadsAlike(t *testing.T) {
	logLine := rapid.SampledFrom([]string{
		"", "PASS", "level=info msg=\"took 12 ms\"", "warning: 3 4 things", `{"msg":"x"}`, "Benchmarking 2 things",
		strings.Repeat("x", 70_000),
	})
	rapid.Check(t, func(t *rapid.T) {
		plain, messy := "pkg: p\n", "pkg: p\n"
		for range rapid.IntRange(1, 6).Draw(t, "results") {
			name := "Benchmark" + rapid.StringMatching(`[A-B](/[a-z=|<é]{1,3})?(-8)?`).Draw(t, "name") + " \t"
			figures := fmt.Sprintf("  100\t %d ns/op\t %d B/op\n", rapid.IntRange(1, 1e9).Draw(t, "ns"),
				rapid.IntRange(0, 9).Draw(t, "bytes"))
			plain += name + figures
			if rapid.Bool().Draw(t, "torn") {
				name += "starting up\n"
			}
			messy += logLine.Draw(t, "log") + "\n" + name + figures
		}
		if rapid.Bool().Draw(t, "json") {
			var events []byte
			for piece := range slices.Chunk([]rune(messy), rapid.IntRange(20, 500).Draw(t, "piece")) {
				event, _ := json.Marshal(map[string]string{"Action": "output", "Package": "p", "Output": string(piece)})
				events = fmt.Appendf(events, "%s\n%s\n", event, `{"Action":"output","Package":"q","Output":"ok\n"}`)
			}
			messy = string(events)
		}
		prefix := rapid.SampledFrom([]string{
			"", "  ", "2025-01-02T03:04:05.678Z ", "bench-1  | ", "\x1b[32m",
		}).Draw(t, "prefix")
		ending := rapid.SampledFrom([]string{"\n", "\r\n", "\r", " \n\n"}).Draw(t, "ending")
		messy = prefix + strings.ReplaceAll(messy, "\n", ending+prefix)
		if got, want := describe(Parse(messy)), describe(Parse(plain)); len(want) == 0 || !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		if dropped := Parse(messy).Dropped; len(dropped) > 0 {
			t.Fatalf("dropped %q", dropped)
		}
	})
}
