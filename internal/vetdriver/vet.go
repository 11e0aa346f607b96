// Package vetdriver runs the passes on packages, applies their fixes, and returns a document.
package vetdriver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis/checker"
	"golang.org/x/tools/go/packages"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/proc"
	"github.com/schedscope/schedscope/internal/sys/scratch"
	"github.com/schedscope/schedscope/internal/target"
	passes "github.com/schedscope/schedscope/vet"
)

// Options say what to check.
type Options struct {
	Patterns []string
	Tags     string
	Tests    bool
	Fix      bool
}

// Run checks the packages. One that doesn't compile is listed in the document's
// Errors, and the others are still checked.
func Run(ctx context.Context, options Options) (*report.Vet, error) {
	result, err := check(ctx, options, nil)
	if err != nil {
		return nil, err
	}
	if options.Fix {
		return fix(ctx, options, result)
	}
	return result.document, nil
}

// Passes describes each pass.
func Passes() (all []report.VetPass) {
	for _, analyzer := range passes.Analyzers() {
		summary, help, _ := strings.Cut(analyzer.Doc, "\n\n")
		all = append(all, report.VetPass{Name: analyzer.Name, Summary: sentence(summary), Help: help})
	}
	return all
}

type result struct {
	document *report.Vet
	sources  *sources
	// own holds the files of the user's modules, which alone may be changed.
	own map[string]bool
}

// check reads the files that overlay names from it, and the rest from the disk.
func check(ctx context.Context, options Options, overlay map[string][]byte) (*result, error) {
	if len(options.Patterns) == 0 {
		options.Patterns = []string{"./..."}
	}
	r := &result{sources: newSources(), own: map[string]bool{}}
	loaded, err := load(ctx, options, overlay, r.sources)
	named := strings.Join(options.Patterns, " ")
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil:
		return nil, err
	case len(loaded) == 0:
		return nil, fmt.Errorf("%s matches no packages. "+
			"Run vet inside a module, or name its packages as you would for go vet", named)
	}
	root, err := findRoot()
	if err != nil {
		return nil, err
	}
	sound, problems := partition(loaded)
	r.document = &report.Vet{
		Header: report.Header{Schema: report.Schema, Document: report.VetDocument},
		Target: named, Root: root, Passes: Passes(),
		Fixed: []report.VetFinding{}, Errors: problems, Notes: []string{},
	}
	if r.document.Packages = len(sound); len(sound) == 0 {
		why, advice := strings.Join(problems, "\n"), "Fix that, so that `go build "+named+"` passes"
		if strings.Contains(why, "modules listed in go.work") {
			advice = "`schedscope vet work` checks every module of the workspace"
		}
		return nil, fmt.Errorf("nothing in %s could be checked:\n%s\n%s", named, why, advice)
	}
	graph, err := checker.Analyze(passes.Analyzers(), sound, nil)
	// An analysis can't be cancelled, but no file is to be fixed after an interrupt.
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	var findings []report.VetFinding
	for _, action := range graph.Roots {
		err = errors.Join(err, action.Err)
		for _, diagnostic := range action.Diagnostics {
			finding := r.sources.finding(action, diagnostic)
			r.own[finding.Location.File] = isOwn(action.Package)
			findings = append(findings, finding)
		}
	}
	r.document.Findings = inOrder(findings)
	return r, err
}

func load(ctx context.Context, options Options, overlay map[string][]byte, into *sources) ([]*packages.Package, error) {
	if _, err := exec.LookPath("go"); err != nil {
		return nil, errors.New("vet needs the go command, which is not on the PATH. " +
			"Install Go, or add its bin directory to the PATH")
	}
	var flags []string
	if options.Tags != "" { // an empty -tags would override GOFLAGS
		flags = []string{"-tags=" + options.Tags}
	}
	proc.Adopt() // an interrupted go command leaves its compilers running
	return scratch.With(func(temp string) ([]*packages.Package, error) {
		loaded, err := packages.Load(&packages.Config{
			Context:    ctx,
			Mode:       packages.LoadSyntax | packages.NeedModule | packages.NeedForTest,
			Env:        append(os.Environ(), target.TempEnv(temp)...),
			BuildFlags: flags,
			Tests:      options.Tests,
			Overlay:    overlay,
			Fset:       into.fset,
			ParseFile:  into.parse,
		}, options.Patterns...)
		if err != nil {
			return nil, fmt.Errorf("can't load %s: %s\nRun vet where `go list %[1]s` works",
				strings.Join(options.Patterns, " "), goMessage(err))
		}
		return loaded, nil
	})
}

// goMessage strips the wrapping that go/packages puts around the go command's own message.
func goMessage(err error) string {
	wrapping, message, _ := strings.Cut(err.Error(), "stderr: ")
	return strings.TrimSpace(cmp.Or(message, wrapping))
}

// partition returns the packages to check, each file once, and why others can't be.
func partition(loaded []*packages.Package) (sound []*packages.Package, problems []string) {
	const maxErrors = 3 // for one package. The compiler will say the rest
	hasTests := map[string]bool{}
	for _, pkg := range loaded {
		hasTests[pkg.ForTest] = hasTests[pkg.ForTest] || pkg.ForTest == pkg.PkgPath
	}
	for _, pkg := range loaded {
		isTestMain := pkg.Name == "main" && strings.HasSuffix(pkg.ID, ".test")
		if !pkg.IllTyped && len(pkg.Errors) == 0 && !isTestMain && (pkg.ForTest != "" || !hasTests[pkg.PkgPath]) {
			sound = append(sound, pkg)
		}
	}
	problems = []string{}
	for pkg := range packages.Postorder(loaded) {
		list := pkg.Errors
		// The go command repeats, in one block, what the parser and type checker say.
		if exact := slices.DeleteFunc(slices.Clone(list), func(e packages.Error) bool {
			return e.Kind == packages.ListError
		}); len(exact) > 0 {
			list = exact
		}
		for _, e := range list[:min(len(list), maxErrors)] {
			if text := strings.TrimPrefix(e.Error(), "-: "); !slices.Contains(problems, text) {
				problems = append(problems, text)
			}
		}
	}
	if skipped := broken(loaded); len(skipped) > 0 && len(sound) > 0 {
		problems = append(problems, "these packages or their imports don't compile: "+strings.Join(skipped, ", "))
	}
	return sound, problems
}

// broken returns the paths of the packages that can't be checked. One that only imports a broken package has no error.
func broken(loaded []*packages.Package) []string {
	var paths []string
	for _, pkg := range loaded {
		if (pkg.IllTyped || len(pkg.Errors) > 0) && !strings.HasSuffix(pkg.ID, ".test") {
			paths = append(paths, cmp.Or(pkg.PkgPath, pkg.ID))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func isOwn(pkg *packages.Package) bool {
	if pkg.Module != nil {
		return pkg.Module.Main
	}
	return strings.HasPrefix(pkg.PkgPath, "command-line-arguments")
}

// findRoot returns the repository around the working directory, else the module, else that directory.
func findRoot() (string, error) {
	start, err := filepath.Abs(".")
	if err != nil {
		return "", err
	}
	return target.RepositoryRoot(target.ModuleRoot(start)), nil
}
