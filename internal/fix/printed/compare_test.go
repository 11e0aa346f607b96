package printed

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/schedscope/schedscope/internal/repotest/seeded"
)

func stream(text string) *Stream {
	s := new(Stream)
	_, _ = io.WriteString(s, text)
	return s
}

func compare(metric *regexp.Regexp, changed string, originals ...string) Comparison {
	r := Reference{Metric: metric}
	for _, text := range originals {
		r.Add(stream(text))
	}
	return r.Compare(stream(changed))
}

func TestCompare(t *testing.T) {
	twice := func(text string) []string { return []string{text, text} }
	for _, test := range []struct {
		name      string
		originals []string
		changed   string
		differs   bool
	}{
		{"a wrong count beside a time", []string{"n=10 t=5", "n=10 t=6"}, "n=9 t=1", true},
		{"only what varies", []string{"n=10 t=5", "n=10 t=6"}, "n=10 t=1", false},
		{"inside JSON", []string{`{"n":10,"t":5}`, `{"n":10,"t":6}`}, `{"n":11,"t":5}`, true},
		{"a CSV cell", []string{"1,200,7", "1,200,8"}, "1,201,9", true},
		{"a sign", twice("balance -5"), "balance 5", true},
		{"a word", []string{"ok 1", "ok 2"}, "failed 1", true},
		{"a checksum", []string{"sum=ab12 t=1", "sum=ab12 t=2"}, "sum=cdef t=1", true},
		{"beside a random name", []string{"xkq total 7", "mwp total 7"}, "zzr total 8", true},
		{"a random name", []string{"xkq total 7", "mwp total 7"}, "zzr total 7", false},
		{"a lost line", []string{"a 1\nb 1\n", "a 2\nb 1\n"}, "a 1\n", true},
		{"a new line", []string{"a 1\n", "a 2\nb\nb\n", "a 3\nb\n"}, "a 1\nerror: refused\n", true},
		{"punctuation", twice("a, b"), "a; b", true},
		{"a duration that agreed", twice("10 rows in 1.8s"), "10 rows in 220ms", false},
		{"minutes", twice("took 1m2.5s"), "took 9s", false},
		{"a unit apart", twice("done: 1.8 s"), "done: 220 ms", false},
		{"a labelled time", twice("n=10 wall_ms=1843 p50=4"), "n=10 wall_ms=111 p50=1", false},
		{"a speed", twice("1,200 rows/s, 40 per second"), "9,000 rows/s, 300 per second", false},
		{"a count before a label for time", twice("rows=5 ms=7"), "rows=4 ms=7", true},
		{"a count of timeouts", twice("timeouts=0"), "timeouts=3", true},
		{"a count beside a duration", twice("10 rows in 1.8s"), "9 rows in 220ms", true},
		{"an order that held", twice("job 1\njob 2\n"), "job 2\njob 1\n", true},
		{"an order of words that held", twice("a\nb\ntook 1s\n"), "b\na\ntook 1s\n", true},
		{"an order that varies", []string{"w 1 job 1\nw 2 job 2\nw 1 job 3\n", "w 1 job 1\nw 1 job 3\nw 1 job 2\n"}, "w 9 job 3\nw 8 job 2\nw 7 job 1\n", false},
		{"a job done twice", []string{"job 1\njob 2\n", "job 2\njob 1\n"}, "job 1\njob 1\n", true},
		{"one row of several", []string{"x 1\nx 2\nx 7\n", "x 1\nx 2\nx 8\n"}, "x 1\nx 3\nx 9\n", true},
	} {
		if got := compare(nil, test.changed, test.originals...); (got.Difference != "") != test.differs {
			t.Errorf("%s: got %+v", test.name, got)
		}
	}
}

func TestTheMetricMayChange(t *testing.T) {
	got := compare(regexp.MustCompile(`score=(\d+)`), "n=1 score=90", "n=1 score=10", "n=1 score=10")
	if want := (Comparison{Compared: 3, Timings: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestLongOutputIsCheckedThroughout(t *testing.T) {
	rows := func(change func(int) int) string {
		var text strings.Builder
		for i := range 2 * headLines {
			fmt.Fprintln(&text, change(i))
		}
		return text.String()
	}
	upward, downward := rows(func(i int) int { return i }), rows(func(i int) int { return 2*headLines - 1 - i })
	wrong := strings.Replace(upward, "\n15000\n", "\n15001\n", 1)
	if got := compare(nil, wrong, upward, upward); got.Difference == "" {
		t.Errorf("a wrong line in the middle passed: %+v", got)
	}
	if got := compare(nil, wrong+"took 1s", upward+"took 2s", upward+"took 3s"); got.Difference != otherText {
		t.Errorf("a wrong line in the middle, with a timing at the end, got %+v", got)
	}
	if got := compare(nil, upward+"took 1s", upward+"took 2s", upward+"took 2s"); got.Difference != "" {
		t.Errorf("another timing got %+v", got)
	}
	if got := compare(nil, downward, upward, upward); got.Difference != anotherOrder {
		t.Errorf("another order got %+v", got)
	}
	if got := compare(nil, rows(func(i int) int { return i ^ 1 }), upward, downward); got.Difference != "" {
		t.Errorf("an order that varies got %+v", got)
	}
}

func TestARunOfTheOriginalAlwaysPasses(t *testing.T) {
	text := rapid.StringOfN(rapid.RuneFrom([]rune("ab 12,.:-=msµ\n\r\xff")), 0, 40, -1)
	rapid.Check(t, func(t *rapid.T) {
		originals := rapid.SliceOfN(text, 1, 4).Draw(t, "originals")
		if got := compare(nil, rapid.SampledFrom(originals).Draw(t, "again"), originals...); got.Difference != "" {
			t.Fatalf("got %+v", got)
		}
		compare(nil, text.Draw(t, "other"), originals...) // must not panic
	})
}
