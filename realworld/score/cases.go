package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// testCase is a directory of cases/: a driver, its go.mod, and case.json.
type testCase struct {
	Module string `json:"module"`
	// New is the version with the fix; go.mod has the one before. A well-tuned program has none, nor what follows.
	New   string `json:"new"`
	Fault string `json:"fault"`
	// Metric is what the fix improves: a key of metrics.
	Metric string `json:"metric"`
	// Changed lists the functions that the fix changed or took off the driver's path, without the module's path.
	Changed []string `json:"changed"`

	name          string
	pinned, fixed driver
}

// driver is a copy of a case, built against one version of the library.
type driver struct {
	dir     string
	version string
	library string // the directory of that version
}

func (d driver) program() string { return filepath.Join(d.dir, "driver.exe") }

// readCases reads the named cases, or all if there are no names.
func readCases(root string, names []string) ([]*testCase, error) {
	if len(names) == 0 {
		entries, err := os.ReadDir(filepath.Join(root, "cases"))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	var cases []*testCase
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(root, "cases", name, "case.json"))
		if err != nil {
			return nil, fmt.Errorf("a case is named after its directory in cases/: %w", err)
		}
		c := &testCase{name: name}
		if err := json.Unmarshal(data, c); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if _, known := metrics[c.Metric]; c.New != "" && (!known || len(c.Changed) == 0) {
			return nil, fmt.Errorf(`%s: a case with "new" needs "changed", and a "metric" of rate, cpu or goroutines`, name)
		}
		cases = append(cases, c)
	}
	return cases, nil
}

// build makes the case's drivers in work/NAME/pinned and work/NAME/fixed.
func (c *testCase) build(ctx context.Context, root, work string) (err error) {
	if c.pinned, err = c.buildCopy(ctx, root, filepath.Join(work, c.name, "pinned"), ""); err != nil || c.New == "" {
		return err
	}
	c.fixed, err = c.buildCopy(ctx, root, filepath.Join(work, c.name, "fixed"), c.New)
	return err
}

// buildCopy copies the driver to dir, upgrades the library unless version is empty, and builds it.
func (c *testCase) buildCopy(ctx context.Context, root, dir, version string) (driver, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return driver{}, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return driver{}, err
	}
	if err := os.RemoveAll(dir); err != nil {
		return driver{}, err
	}
	if err := os.CopyFS(dir, os.DirFS(filepath.Join(root, "cases", c.name))); err != nil {
		return driver{}, err
	}

	d := driver{dir: dir}
	steps := [][]string{{"mod", "edit", "-replace", "github.com/schedscope/schedscope/realworld=" + root}}
	if version != "" {
		steps = append(steps, []string{"get", c.Module + "@" + version})
	}
	// -mod=mod adds the sums of what the upgrade brought in.
	steps = append(steps, []string{"build", "-mod=mod", "-o", d.program(), "."})
	for _, args := range steps {
		if _, err := output(ctx, dir, "go", args...); err != nil {
			return driver{}, err
		}
	}
	listed, err := output(ctx, dir, "go", "list", "-m", "-f", "{{.Version}} {{.Dir}}", c.Module)
	d.version, d.library, _ = strings.Cut(strings.TrimSpace(string(listed)), " ")
	return d, err
}

// versions names the library's versions before and after the fix.
func (c *testCase) versions() string {
	return strings.NewReplacer("v", "", "+incompatible", "").Replace(c.pinned.version + " to " + c.fixed.version)
}

// output runs a program in dir, outside any workspace, and returns its standard output.
func output(ctx context.Context, dir, program string, args ...string) ([]byte, error) {
	out, _, err := execute(ctx, dir, program, args...)
	return out, err
}

// execute is output with the process's state. It removes the temporary files that a driver leaves if it hangs.
func execute(ctx context.Context, dir, program string, args ...string) ([]byte, *os.ProcessState, error) {
	temporary, err := os.MkdirTemp("", "realworld")
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = os.RemoveAll(temporary) }()

	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK=off", "TMPDIR="+temporary)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, stderr.Bytes())
	}
	return out, cmd.ProcessState, err
}
