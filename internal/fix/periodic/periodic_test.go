package periodic

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/fix/printed"
)

func stream(text string) *printed.Stream {
	s := new(printed.Stream)
	_, _ = io.WriteString(s, text)
	return s
}

func TestOnlyProgressMayChange(t *testing.T) {
	name, err := filepath.Abs("testdata/main.go")
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Dir(name)
	program, err := flow.Load(t.Context(), flow.Config{Dir: dir, Root: dir, Patterns: []string{name}, Env: os.Environ()})
	if err != nil {
		t.Fatal(err)
	}
	messages, long := Messages(program), strings.Repeat("x", 1<<16)
	for _, test := range []struct {
		name, original, changed string
		differs                 bool
	}{
		{"a ticker's case", "2026/01/02 03:04:05 7 rows marked\nok\n", "ok\n", false},
		{"a result beside it", "7 rows marked\ntotal 9\n", "total 8\n", true},
		{"a range, with slog", "03:04:05 INFO progress done=7\nok\n", "ok\n", false},
		{"slog's JSON", `{"level":"INFO","msg":"progress","done":7}` + "\nok\n", "ok\n", false},
		{"data with the same word", "in progress 7\nok\n", "ok\n", true},
		{"a sleep, on one line", "\r 10% done\r 90% doneok\n", "ok\n", false},
		{"time.After", "still working\nok\n", "ok\n", false},
		{"an interval", "at item 5\nat item 9\nok\n", "at item 8\nok\n", false},
		{"also the result", "copied 3\ncopied 6\ncopied 9\n", "copied 9\n", false},
		{"also the result, which is wrong", "copied 3\ncopied 6\ncopied 9\n", "copied 8\n", true},
		{"also printed for each item", "saved 1\nsaved 2\n", "saved 2\n", true},
		{"work on each tick", "sent 1\nsent 2\n", "sent 2\n", true},
		{"counted steps", "step 1\nstep 2\n", "step 1\n", true},
		{"a batch", "batch [1]\nok\n", "ok\n", true},
		{"a timeout", "gave up on 1\n", "gave up on 1\ngave up on 2\n", true},
		{"what the original never prints", "ok\n", "still working\nok\n", true},
		{"too long to keep", long + "a\nstill working\n", long + "b\n", true},
	} {
		var reference printed.Reference
		reference.Add(stream(test.original))
		reference.LeaveOut(messages)
		reference.Add(stream(test.original))
		if got := reference.Compare(stream(test.changed)); (got.Difference != "") != test.differs {
			t.Errorf("%s: got %+v", test.name, got)
		}
	}
}
