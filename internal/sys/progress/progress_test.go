package progress

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestLogGetsOneLineAStep(t *testing.T) {
	var out strings.Builder
	line := New(&out)
	line.Step("Running \x1bx")
	line.Share(0.5)
	fmt.Fprint(line, "no newline")
	line.Step("Reading")
	line.End()
	if got, want := out.String(), "Running \ufffdx\nno newline\nReading\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTerminalLineMakesWayForOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		line := &Line{out: &out, columns: 14}
		pause := func() { time.Sleep(redrawEvery + time.Millisecond) }
		line.Step("Running a long name")
		pause()
		fmt.Fprint(line, "half")
		pause()
		line.End()
		pause()
		if got, want := out.String(), "\rRunning …  0s\x1b[K"+"\r\x1b[K"+"half\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
