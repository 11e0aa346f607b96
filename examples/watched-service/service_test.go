//go:build e2e

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/schedscope/schedscope/kit/watch"
)

// asService makes the test binary run main, so that the service has a process to itself.
const asService = "WATCHED_SERVICE_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asService) != "" {
		main()
		return
	}
	m.Run()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// launch starts a command made with the test's context, which ends it.
func launch(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	cmd.Stderr = t.Output()
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
}

// startService returns the service's URL.
func startService(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], append(args, "-listen", "127.0.0.1:0")...)
	cmd.Env = append(os.Environ(), asService+"=1", "GOMAXPROCS=2")
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	launch(t, cmd)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	return strings.TrimSpace(strings.TrimPrefix(line, "serving on "))
}

func fetch(method, url string, wantStatus int) ([]byte, error) {
	request, err := http.NewRequest(method, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Timeout: time.Minute}).Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != wantStatus {
		err = fmt.Errorf("%s: %s: %s", url, response.Status, body)
	}
	return body, err
}

func getJSON[T any](url string) (value T, err error) {
	body, err := fetch(http.MethodGet, url, http.StatusOK)
	if err == nil {
		err = json.Unmarshal(body, &value)
	}
	return value, err
}

// eventually has a limit that only a broken service reaches, however busy the machine.
func eventually(t *testing.T, try func() error) {
	t.Helper()
	deadline := time.Now().Add(90 * time.Second)
	for err := try(); err != nil; err = try() {
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func TestHogsAreCaughtAndNamed(t *testing.T) {
	// The tool is built first, so that the compiler is not what the watcher catches.
	tool := filepath.Join(t.TempDir(), "schedscope.exe")
	build := exec.Command("go", "build", "-o", tool, "./cmd/schedscope")
	build.Dir, build.Stderr = "../..", t.Output()
	must(t, build.Run())

	var snapshot string
	dir := t.TempDir()
	if !t.Run("service", func(t *testing.T) { snapshot = provokeSnapshot(t, dir) }) {
		return
	}

	diagnose := exec.Command(tool, "diagnose", "--json", snapshot)
	diagnose.Stderr = t.Output()
	output, err := diagnose.Output()
	must(t, err)
	type finding struct {
		Kind     string
		Location struct {
			Function, Source string
		}
	}
	var diagnosis struct{ Findings []finding }
	must(t, json.Unmarshal(output, &diagnosis))
	// On a machine so busy that the snapshot no longer holds their start, the hogs are known by their loop.
	if !slices.ContainsFunc(diagnosis.Findings, func(f finding) bool {
		return f.Kind == "run-queue" && (strings.HasPrefix(f.Location.Source, "go s.reindex(") || strings.HasSuffix(f.Location.Function, ".reindex"))
	}) {
		t.Errorf("the hogs' line is not among %+v", diagnosis.Findings)
	}
}

func provokeSnapshot(t *testing.T, dir string) (file string) {
	service := startService(t, "-dir", dir)
	_, err := fetch(http.MethodGet, service+"/price", http.StatusOK)
	must(t, err)
	_, err = fetch(http.MethodPost, service+"/reindex?for=3m", http.StatusAccepted)
	must(t, err)
	eventually(t, func() error {
		state, err := getJSON[watch.State](service + "/debug/watch")
		for _, event := range state.Events {
			if event.Kind == watch.SnapshotSaved {
				file = event.File
				return nil
			}
		}
		return fmt.Errorf("no snapshot in %+v (%w)", state, err)
	})
	eventually(t, func() error {
		_, err := fetch(http.MethodGet, service+"/price", http.StatusServiceUnavailable)
		return err
	})
	return file
}
