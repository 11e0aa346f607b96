package proc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/sys/cpuset"
)

const roleVariable = "MEASURED_CHILD"

// The test binary stands in for a measured program.
func init() {
	switch os.Getenv(roleVariable) {
	case "":
		return
	case "small":
		time.Sleep(100 * time.Millisecond)
	case "large":
		runtime.KeepAlive(bytes.Repeat([]byte{1}, 120<<20))
	case "cpus":
		fmt.Print(runtime.NumCPU())
	case "fail":
		fmt.Fprintln(os.Stderr, "out of cheese")
		os.Exit(3)
	case "stammer":
		fmt.Print("first ")
		time.Sleep(50 * time.Millisecond) // so that the words are likely to be read apart
		fmt.Fprint(os.Stderr, "last")
	case "hang":
		time.Sleep(time.Hour)
	}
	os.Exit(0)
}

func playing(role string) Command {
	return Command{Path: os.Args[0], Env: []string{roleVariable + "=" + role, "GORACE=atexit_sleep_ms=0"}}
}

func TestPeakMemoryIsTheChildsOwn(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the inherited peak is Linux's")
	}
	ballast := bytes.Repeat([]byte{1}, 100<<20)
	small, err := Run(t.Context(), playing("small"), time.Minute)
	if err != nil || small.PeakBytes == 0 || small.PeakBytes > 60<<20 {
		t.Errorf("a small child of a large parent peaked at %d bytes, %v", small.PeakBytes, err)
	}
	runtime.KeepAlive(ballast)
	Shrink()
	large, err := Run(t.Context(), playing("large"), time.Minute)
	if err != nil || large.PeakBytes < 120<<20 || large.CPU <= 0 || large.Switches == nil {
		t.Errorf("a child of 120 MB used %+v, %v", large.Usage, err)
	}
}

func TestChildIsHeldToItsCPUs(t *testing.T) {
	allowed, err := cpuset.Allowed()
	if err != nil {
		t.Skip(err)
	}
	command := playing("cpus")
	command.CPUs = allowed[len(allowed)-1:]
	if result, err := Run(t.Context(), command, time.Minute); err != nil || string(result.Output) != "1" {
		t.Errorf("the child counted %q CPUs, %v", result.Output, err)
	}
	if result, err := Run(t.Context(), playing("cpus"), time.Minute); err != nil ||
		string(result.Output) != fmt.Sprint(len(allowed)) {
		t.Errorf("the next child counted %q CPUs, %v", result.Output, err)
	}
}

func TestRunReportsFailure(t *testing.T) {
	if _, err := Run(t.Context(), playing("fail"), time.Minute); err == nil ||
		!strings.Contains(err.Error(), "exit status 3") || !strings.Contains(err.Error(), "out of cheese") {
		t.Errorf("a failure gave %v", err)
	}
	if _, err := Run(t.Context(), playing("hang"), 50*time.Millisecond); err == nil ||
		!strings.Contains(err.Error(), "--timeout") {
		t.Errorf("a hang gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, playing("hang"), time.Minute); !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupt gave %v", err)
	}
}

func TestLongOutputKeepsWholeLinesAtBothEnds(t *testing.T) {
	const line = "rate 1234567\n"
	var kept ends
	chunk := []byte(strings.Repeat(line, 5000))
	_, _ = kept.Write([]byte("first\n"))
	for range 4 * keptAtEachEnd / len(chunk) {
		_, _ = kept.Write(chunk)
	}
	_, _ = kept.Write([]byte("last\n"))
	all := string(kept.head) + string(kept.tail)
	if rest := strings.Fields(strings.ReplaceAll(all, line, "")); len(all) > 3*keptAtEachEnd ||
		!slices.Equal(rest, []string{"first", "last"}) {
		t.Errorf("kept %d bytes, with the odd words %q", len(all), rest)
	}
}

func TestSplit(t *testing.T) {
	command, err := Split(`GOGC=off GODEBUG=a=1,b=2 go "two words" '$HOME' x=1`)
	if err != nil || !slices.Equal(command.Env, []string{"GOGC=off", "GODEBUG=a=1,b=2"}) ||
		!slices.Equal(command.Args, []string{"two words", "$HOME", "x=1"}) {
		t.Errorf("got %+v, %v", command, err)
	}
	for line, want := range map[string]string{
		"go version | wc": "needs a shell", "go env > x": "needs a shell", `go "open`: "quotes",
		"": "no program", "A=1": "no program", "no-such-program-here": "can't run",
	} {
		if _, err := Split(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Split(%q) gave %v, want %q", line, err, want)
		}
	}
}
