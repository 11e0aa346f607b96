package cli

import (
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// e2e is set by the build tag of that name.
var e2e bool

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"schedscope": func() { os.Exit(Main(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

// TestScripts runs testdata/script. There $ROOT is the repository, and
// `status N COMMAND...` is exec with an exact exit status. `freeport NAME` sets a variable.
// `empty DIR` wants nothing in a directory, and `gone FILE` no process with the ID that a file holds.
// The condition [adopts] holds where a target's daemons can be found, and [e2e] under that build tag.
// Scripts named stress_* run only under it.
func TestScripts(t *testing.T) {
	root, err := filepath.Abs(filepath.Join("..", ".."))
	if err != nil {
		t.Fatal(err)
	}
	var goSettings map[string]string
	output, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPROXY", "GOFLAGS").Output()
	if err := errors.Join(err, json.Unmarshal(output, &goSettings)); err != nil {
		t.Fatal(err)
	}
	scripts, err := filepath.Glob(filepath.Join("testdata", "script", "*.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	if !e2e {
		scripts = slices.DeleteFunc(scripts, func(name string) bool {
			return strings.HasPrefix(filepath.Base(name), "stress_")
		})
	}
	testscript.Run(t, testscript.Params{
		Files:               scripts,
		RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": execWithStatus, "freeport": freePort, "empty": emptyDirectory, "gone": processGone,
		},
		Condition: condition,
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			for name, value := range goSettings {
				env.Setenv(name, value)
			}
			return nil
		},
	})
}

func condition(name string) (bool, error) {
	switch name {
	case "e2e":
		return e2e, nil
	case "adopts":
		_, err := os.Stat("/proc/thread-self/children")
		return err == nil, nil
	}
	return false, errors.New("unknown condition " + name)
}

func execWithStatus(script *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		script.Fatalf("usage: status N COMMAND...")
	}
	status, err := 0, script.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		script.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		script.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func freePort(script *testscript.TestScript, _ bool, args []string) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	script.Check(err)
	script.Setenv(args[0], strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	script.Check(listener.Close())
}

func emptyDirectory(script *testscript.TestScript, _ bool, args []string) {
	entries, err := os.ReadDir(script.MkAbs(args[0]))
	script.Check(err)
	if len(entries) > 0 {
		script.Fatalf("left behind: %v", entries)
	}
}

// processGone removes the file, so that each check is of a new process.
func processGone(script *testscript.TestScript, _ bool, args []string) {
	pid := strings.TrimSpace(script.ReadFile(args[0]))
	script.Check(os.Remove(script.MkAbs(args[0])))
	// One that was killed may take a moment to die, and a container's init may never bury it.
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if status, err := os.ReadFile("/proc/" + pid + "/status"); err != nil || strings.Contains(string(status), "(zombie)") {
			return
		}
	}
	script.Fatalf("process %s was left behind", pid)
}
