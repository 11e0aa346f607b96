package capture

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/sys/proc"
)

const growVariable = "SCHEDSCOPE_TEST_GROW"

func TestARunIsStoppedWhenItsTraceIsTooLarge(t *testing.T) {
	if trace := os.Getenv(growVariable); trace != "" { // this is the child
		if err := os.WriteFile(trace, make([]byte, 2000), 0o600); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Minute)
	}
	trace := filepath.Join(t.TempDir(), "trace")
	child := proc.Command{Path: os.Args[0], Args: []string{"-test.run=" + t.Name()}, Env: []string{growVariable + "=" + trace}}
	options := RunOptions{Duration: 30 * time.Second, maxBytes: 1000}.watching(trace)
	result, err := supervise(t.Context(), child, options, io.Discard, selfRecording{})
	if err != nil || result.Stopped != AtSizeLimit || !strings.Contains(result.Notes()[0], "reached its limit of 1") {
		t.Errorf("got %+v, %v", result, err)
	}
}
