package capture

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFullDumpIsSkippedIfItWouldPauseTheServerForLong(t *testing.T) {
	for goroutines, want := range map[int]string{maxDumped: "debug=2", maxDumped + 1: "debug=1"} {
		server, err := NewServer(serveWith(t, func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprintf(w, "goroutine profile: total %d\n%s\n", goroutines, r.URL.RawQuery)
		})+"/debug/pprof/trace?seconds=5", nil)
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), dumpBeforeFile)
		err = server.saveDump(t.Context(), path)
		if saved, _ := os.ReadFile(path); err != nil || !strings.HasSuffix(string(saved), "\n"+want+"\n") {
			t.Errorf("with %d goroutines: %q, %v", goroutines, saved, err)
		}
	}
}
