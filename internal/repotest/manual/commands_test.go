package manual

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"
	"github.com/spf13/pflag"

	"github.com/schedscope/schedscope/internal/cli"
)

var (
	// commandLine matches a line that a reader would take for a command, behind a prompt or a workflow's "run:" too.
	commandLine = regexp.MustCompile(`(?m)^[ \t]*(?:\$ |(?:- )?run: )?(?:\w+=\S* )*` +
		`(?:(?:schedscope|git|curl|cd|benchstat) |go (?:build|doc|get|install|mod|run|test|tool|vet|work)\b|scripts/|\.ci/)`)
	// ourCommand captures what follows the tool's name, however it is started.
	ourCommand = regexp.MustCompile(`(?m)(?:^[ \t]*|[|&:$] |\()(?:\w+=\S* )*(?:go run \./cmd/)?schedscope (.*)$`)
	comment    = regexp.MustCompile(`(?m)(^|\s)#.*$`)
	ourPath    = regexp.MustCompile(`\./(?:examples|kit)(?:/[\w-]+)+|\bgo test .*(\./internal(?:/[\w-]+)+)`)
)

// faults says how a page breaks the convention in CONTRIBUTING.md, short of running it.
func faults(p page) (all []string) {
	check := func(s snippet) {
		text := comment.ReplaceAllString(strings.ReplaceAll(s.text, "\\\n", " "), "")
		for _, match := range ourCommand.FindAllStringSubmatch(text, -1) {
			if err := checkArguments(match[1]); err != nil {
				all = append(all, fmt.Sprintf("%s: schedscope %s: %v", s.place, match[1], err))
			}
		}
		for _, match := range ourPath.FindAllStringSubmatch(text, -1) {
			name := match[0]
			if match[1] != "" {
				name = match[1]
			}
			if _, err := fs.Stat(repository, path.Clean(name)); err != nil {
				all = append(all, fmt.Sprintf("%s: %v", s.place, err))
			}
		}
	}
	for _, block := range p.blocks {
		switch {
		case block.isRun() || isSynopsis(block.text):
		case block.isIllustration():
			check(block.snippet)
		case commandLine.MatchString(block.text):
			all = append(all, block.place+": put commands in an sh block, which is run, or start the block with \"# Illustration: WHY\"")
		}
	}
	for _, span := range p.spans {
		check(span)
	}
	return all
}

func isSynopsis(text string) bool {
	root := cli.Root()
	for _, command := range append(root.Commands(), root) {
		if strings.TrimSpace(text) == strings.TrimSuffix(command.UseLine(), " [flags]") {
			return true
		}
	}
	return false
}

// checkArguments parses a command line as the tool would, and runs nothing.
func checkArguments(line string) error {
	line, _, _ = strings.Cut(line, ") ") // the end of a substitution
	if strings.HasPrefix(line, "COMMAND") {
		return nil
	}
	words, err := shellwords.Parse(strings.TrimSuffix(line, ")"))
	if err != nil {
		return err
	}
	command, args, err := cli.Root().Find(words)
	if err != nil {
		return err
	}
	err = command.ParseFlags(args)
	if _, named := errors.AsType[*pflag.ValueRequiredError](err); named {
		return nil // a sentence may name a flag without its value
	}
	return errors.Join(err, command.ValidateFlagGroups())
}

func TestCommandsAreRunOrMarked(t *testing.T) {
	for _, page := range manual(t) {
		for _, fault := range faults(page) {
			t.Error(fault)
		}
	}
}

func TestExamplesInTheHelpParse(t *testing.T) {
	root := cli.Root()
	for _, command := range append(root.Commands(), root) {
		help := page{spans: []snippet{{command.Name() + " --help", command.Example}}}
		for _, fault := range faults(help) {
			t.Error(fault)
		}
	}
}

func TestFaultsOfAPage(t *testing.T) {
	const mark = "```sh\n# Illustration: it needs a server.\n"
	for _, test := range []struct{ text, want string }{
		{"```sh\nschedscope lab --list\n```", ""},
		{"    schedscope tune [flags] TARGET [-- ARGS]", ""},
		{"```go\ngo serve()\n```", ""},
		{"Use `schedscope diagnose --html`, or `schedscope COMMAND --help`.", ""},
		{mark + "schedscope lab --quick | less  # --slow is no flag\n```", ""},
		{mark + "source <(schedscope completion bash)\n```", ""},
		{"Then:\n\n    schedscope lab", "page.md:3: put commands in an sh block"},
		{"```console\n$ GOGC=off go test ./...\n```", "put commands in an sh block"},
		{"```yaml\nsteps:\n  - run: schedscope vet\n```", "put commands in an sh block"},
		{mark + "schedscope tune --runs 3 \\\n  --slow ./job\n```", "unknown flag: --slow"},
		{mark + "cat x | GOGC=off schedscope diagnose --fail-on worse -\n```", "choose one of"},
		{mark + "go run ./cmd/schedscope diagnose --bench A --test B\n```", "[bench test] were all set"},
		{mark + "go run ./examples/gone\n```", "examples/gone"},
		{mark + "go test -v ./internal/gone\n```", "internal/gone"},
		{"| a |\n|---|\n| `schedscope tuen` |", `page.md:3: schedscope tuen: unknown command`},
	} {
		got := faults(parsePage("page.md", []byte(test.text)))
		if test.want == "" && len(got) > 0 || test.want != "" && !slices.ContainsFunc(got, func(fault string) bool { return strings.Contains(fault, test.want) }) {
			t.Errorf("%s\nhas the faults %q, want %q", test.text, got, test.want)
		}
	}
}
