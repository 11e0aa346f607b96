//go:build modules

package rewrite

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/patch"
)

var (
	moduleList = flag.String("modules", "testdata/modules.txt", "a file of module@version, one on each line")
	typesOnly  = flag.Bool("types-only", false, "don't run the modules' tests")
)

// pinned are changes to a default whose value the module's tests assert. They count as broken, and fix would turn them down.
var pinned = map[string][]string{
	"github.com/influxdata/influxdb-client-go/v2@v2.14.0": {"Shorten the timer (flushInterval) from 1s to 500ms"},
}

// tally counts the changes of one sort.
type tally struct {
	modules                  map[string]bool
	changes, options, tested int
	broke                    int
}

// TestRealModules makes every change that can be made in each module, as if a finding pointed to every site.
// Each option must type-check. The first of each change must also keep its package's tests passing.
func TestRealModules(t *testing.T) {
	list, err := os.ReadFile(*moduleList)
	if err != nil {
		t.Fatal(err)
	}
	tallies := map[report.FixSort]*tally{}
	for name := range strings.FieldsSeq(string(list)) {
		t.Run(name, func(t *testing.T) { rewriteModule(t, name, tallies) })
	}
	for _, sort := range slices.Sorted(maps.Keys(tallies)) {
		n := tallies[sort]
		t.Logf("%-17s %2d modules, %3d changes, %4d options, %3d changes in packages with passing tests, %d broke them",
			sort, len(n.modules), n.changes, n.options, n.tested, n.broke)
	}
}

func rewriteModule(t *testing.T, name string, tallies map[report.FixSort]*tally) {
	root := download(t, name)
	// The standard packages are those that a change may import.
	program := load(t, flow.Config{Dir: root, Root: root, Patterns: []string{"./...", "bufio", "fmt", "os"}, Env: moduleEnv()})
	byPackage := map[string][]Change{}
	for _, change := range everyChange(program) {
		if tallies[change.Sort] == nil {
			tallies[change.Sort] = &tally{modules: map[string]bool{}}
		}
		n := tallies[change.Sort]
		n.modules[name] = true
		n.changes++
		for i, option := range change.Options {
			n.options++
			changed, err := patch.New(option.Edits)
			if err == nil {
				err = typeCheck(program, changed)
			}
			if err != nil {
				t.Errorf("%s: %v\n%s", option.Summary, err, changed.Diff(root))
			} else if i == 0 {
				t.Logf("%s: %s\n%s", change.Sort, option.Summary, changed.Diff(root))
			}
		}
		dir := filepath.Dir(change.At.File)
		byPackage[dir] = append(byPackage[dir], change)
	}
	for _, dir := range slices.Sorted(maps.Keys(byPackage)) {
		if *typesOnly {
			break
		}
		before := passingTests(t, dir, nil)
		if len(before) == 0 {
			continue
		}
		for _, change := range byPackage[dir] {
			tallies[change.Sort].tested++
		}
		for _, change := range breaking(t, dir, before, byPackage[dir]) {
			tallies[change.Sort].broke++
			if summary := change.Options[0].Summary; !slices.Contains(pinned[name], summary) {
				t.Errorf("%s:%d: %s: the tests fail", change.At.File, change.At.Line, summary)
			}
		}
	}
}

func everyChange(program *flow.Program) (changes []Change) {
	for _, kind := range slices.Sorted(maps.Keys(finders)) {
		for _, find := range finders[kind] {
			for _, site := range find(program) {
				found, _ := site.changes()
				for _, change := range found {
					if len(change.Options) > 0 && !slices.ContainsFunc(changes, change.repeats) {
						changes = append(changes, change)
					}
				}
			}
		}
	}
	return changes
}

// breaking tests the changes together, and halves them if they overlap or fail.
func breaking(t *testing.T, dir string, before []string, changes []Change) []Change {
	var edits []patch.Edit
	for _, change := range changes {
		edits = append(edits, change.Options[0].Edits...)
	}
	if changed, err := patch.New(edits); err == nil {
		after := passingTests(t, dir, changed)
		if !slices.ContainsFunc(before, func(test string) bool { return !slices.Contains(after, test) }) {
			return nil
		}
	}
	if len(changes) == 1 {
		return changes
	}
	half := len(changes) / 2
	return append(breaking(t, dir, before, changes[:half]), breaking(t, dir, before, changes[half:])...)
}

var passed = regexp.MustCompile(`(?m)^--- PASS: \S+`)

func passingTests(t *testing.T, dir string, changed patch.Patch) []string {
	undo := patch.Patch{}
	for name, versions := range changed {
		undo[name] = patch.Versions{Old: versions.New, New: versions.Old}
	}
	if err := changed.Write(); err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), "go", "test", "-v", "-vet=off", "-short", "-count=1", "-timeout=90s")
	command.Dir, command.Env = dir, moduleEnv()
	output, _ := command.CombinedOutput() // what matters is which tests passed
	if err := undo.Write(); err != nil {
		t.Fatal(err)
	}
	return passed.FindAllString(string(output), -1)
}

func moduleEnv() []string { return append(os.Environ(), "GOWORK=off", "GOFLAGS=-mod=mod -trimpath") }

// download returns a copy of the module that may be changed.
func download(t *testing.T, name string) string {
	root, _ := filepath.EvalSymlinks(t.TempDir())
	command := exec.CommandContext(t.Context(), "go", "mod", "download", "-json", name)
	command.Dir, command.Env = root, moduleEnv()
	output, err := command.Output()
	var module struct{ Dir string }
	if err == nil {
		err = json.Unmarshal(output, &module)
	}
	if err == nil {
		err = os.CopyFS(root, os.DirFS(module.Dir))
	}
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	// With the tests' imports fetched too, a later run needs no network.
	command = exec.CommandContext(t.Context(), "go", "list", "-e", "-deps", "-test", "./...")
	command.Dir, command.Env = root, moduleEnv()
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return root
}
