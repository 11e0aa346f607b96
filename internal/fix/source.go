package fix

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose"
	"github.com/schedscope/schedscope/internal/diagnose/capture"
	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/fix/periodic"
	"github.com/schedscope/schedscope/internal/fix/printed"
	"github.com/schedscope/schedscope/internal/fix/rewrite"
	"github.com/schedscope/schedscope/internal/measure/abtest"
	"github.com/schedscope/schedscope/internal/measure/workload"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/proc"
	"github.com/schedscope/schedscope/internal/sys/progress"
	"github.com/schedscope/schedscope/internal/target"
)

// source is the subject that the user named: a main package, or a package's tests or benchmarks.
type source struct {
	Options
	// One of program and tests is set.
	program   *target.Program
	tests     *target.Tests
	dir, root string
	temp      string
	built     map[string]*workload.Workload // by their diff
}

func resolve(ctx context.Context, options Options, temp string) (*source, error) {
	s := &source{Options: options, temp: temp, built: map[string]*workload.Workload{}}
	if options.Workload.HigherIsBetter && options.Workload.Metric == nil && options.Workload.Bench == "" {
		return nil, errors.New("--higher-is-better needs --metric, since a time is always better lower")
	}
	if s.selection().Any() {
		tests, err := target.ResolveTests(ctx, options.Target, options.Workload.Tags)
		if err != nil {
			return nil, err
		}
		s.tests, s.dir = tests, tests.Dir
	} else {
		found, err := target.ResolveRunnable(ctx, options.Target, options.Workload.Tags)
		if err != nil {
			return nil, err
		}
		if s.program = found.Program; s.program != nil {
			s.dir = s.program.Dir
		}
	}
	if s.dir == "" {
		return nil, fmt.Errorf("%s is already built, and fix changes source. "+
			"Name its package, or try settings with `schedscope tune`", options.Target)
	}
	s.root = target.RepositoryRoot(target.ModuleRoot(s.dir))
	return s, nil
}

func (s *source) selection() target.Selection {
	return target.Selection{Test: s.Workload.Test, Bench: s.Workload.Bench}
}

func (s *source) diagnose(ctx context.Context, v version) (*report.Diagnosis, error) {
	stdin, err := s.Workload.RewoundInput()
	if err != nil {
		return nil, fmt.Errorf("the program %w", err)
	}
	how := capture.RunOptions{
		Args: s.Workload.Args, Duration: s.Duration, Stdin: stdin, Load: s.Workload.Load, ReadyTimeout: s.Workload.Timeout,
	}
	for name, value := range v.setting {
		how.Env = append(how.Env, name+"="+value)
	}
	var input diagnose.Input
	if overlay := v.patch.Overlay(); s.program != nil {
		input = diagnose.Program{Name: s.Target, Program: s.program.WithOverlay(overlay), Run: how}
	} else {
		input = diagnose.Tests{Name: s.Target, Tests: s.tests.WithOverlay(overlay), Selection: s.selection(), Run: how}
	}
	quiet := progress.New(io.Discard)
	defer quiet.End()
	recording, err := input.Record(ctx, diagnose.RecordOptions{Progress: quiet})
	if err != nil {
		return nil, err
	}
	defer recording.Close()
	return diagnose.Analyze(
		ctx,
		recording,
		diagnose.AnalyzeOptions{Ignore: s.Ignore, Endpoint: s.Endpoint, Overlay: v.patch.Overlay()},
	)
}

func (s *source) flowConfig(v version) flow.Config {
	config := flow.Config{
		Dir: s.dir, Patterns: []string{"."}, Tags: s.Workload.Tags, Env: append(os.Environ(), target.TempEnv(s.temp)...),
		Tests: s.tests != nil, Overlay: v.patch.Overlay(), Root: s.root,
	}
	if s.program != nil {
		config.Patterns = s.program.Patterns()
	}
	return config
}

func (s *source) periodic(ctx context.Context) []printed.Periodic {
	defer func() { _ = recover() }() // as in propose; all of the output is then compared
	proc.Adopt()
	code, err := flow.Load(ctx, s.flowConfig(version{}))
	if err != nil {
		return nil
	}
	return periodic.Messages(code)
}

// propose reads libraries only if the user's own code offers nothing.
func (s *source) propose(ctx context.Context, v version, finding report.Finding) (_ rewrite.Proposal, err error) {
	defer func() { // code that the rewrites did not foresee must not cost the changes that are proved already
		if fault := recover(); fault != nil {
			err = fmt.Errorf("a fault in schedscope kept it from reading this code: %v", fault)
		}
	}()
	config := s.flowConfig(v)
	proc.Adopt() // an interrupted go command leaves its compilers running
	code, err := flow.Load(ctx, config)
	if err != nil {
		return rewrite.Proposal{}, err
	}
	proposal := rewrite.Code(code, finding)
	if config.Libraries = rewrite.Libraries(code, finding); len(proposal.Changes) > 0 || len(config.Libraries) == 0 {
		return proposal, nil
	}
	if code, err = flow.Load(ctx, config); err != nil {
		return proposal, err
	}
	return rewrite.Code(code, finding), nil
}

// prepare builds each patch once, however many settings it is run under.
func (s *source) prepare(ctx context.Context, v version) (*workload.Workload, error) {
	key := v.patch.Diff(s.root)
	if work := s.built[key]; work != nil {
		return work, nil
	}
	temp, err := os.MkdirTemp(s.temp, "build")
	if err != nil {
		return nil, err
	}
	options := s.Workload
	options.Overlay = v.patch.Overlay()
	var work *workload.Workload
	if s.program != nil {
		work, err = workload.OfProgram(ctx, s.program, options, temp)
	} else {
		work, err = workload.Prepare(ctx, workload.Subject{Target: s.dir}, options, temp)
	}
	if err != nil {
		return nil, err
	}
	s.built[key] = work
	return work, nil
}

func (s *source) build(ctx context.Context, v version) (runner, error) {
	work, err := s.prepare(ctx, v)
	if err != nil {
		return nil, err
	}
	proc.Shrink()
	return func(ctx context.Context, limit time.Duration) (*run, error) {
		result := new(run)
		watchers := workload.Watchers{
			Stdout: &result.outputs[stdout],
			Stderr: &result.outputs[stderr],
			Load:   &result.outputs[load],
		}
		if s.Workload.Bench != "" { // they print only measurements
			watchers = workload.Watchers{Stdout: io.Discard, Stderr: io.Discard, Load: io.Discard}
		}
		seen, err := work.Observe(ctx, v.setting, limit, watchers)
		if err != nil {
			return nil, err
		}
		result.exit, result.failure = seen.Exit, seen.Failure
		result.readings, err = abtest.OneScore(seen.Readings)
		return result, err
	}, nil
}

var testResult = regexp.MustCompile(`(?m)^\s*--- (PASS|FAIL): (\S+) \(`)

// test runs the tests of the target's package, and of each that holds one of the files.
func (s *source) test(ctx context.Context, v version, files []string) (testResults, error) {
	dirs := map[string]bool{s.dir: true}
	for _, file := range files {
		dirs[filepath.Dir(file)] = true
	}
	results := testResults{}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		output, err := s.testPackage(ctx, v, dir)
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if output == nil && err == nil {
			continue
		}
		name := filepath.Base(dir)
		results[wholePackage+name] = err == nil
		for _, match := range testResult.FindAllSubmatch(output, -1) {
			results[name+"."+string(match[2])] = string(match[1]) == "PASS"
		}
	}
	return results, nil
}

// testPackage returns neither output nor an error if there are no tests.
func (s *source) testPackage(ctx context.Context, v version, dir string) ([]byte, error) {
	tests, err := target.ResolveTests(ctx, dir, s.Workload.Tags)
	if err != nil { // the package has been built, so it can only lack test files
		return nil, nil
	}
	temp, err := os.MkdirTemp(s.temp, "tests")
	if err != nil {
		return nil, err
	}
	command, err := tests.WithOverlay(v.patch.Overlay()).Command(ctx, temp, target.Selection{Test: "."}, "-test.v")
	if err != nil {
		return nil, err
	}
	for name, value := range v.setting {
		command.Env = append(command.Env, name+"="+value)
	}
	result, err := proc.Run(ctx, command, s.Workload.Timeout)
	if bytes.Contains(result.Output, []byte(target.NoTestsWarning)) {
		return nil, nil
	}
	return result.Output, err
}
