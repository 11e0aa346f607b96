package proc

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/mattn/go-shellwords"
)

var assignment = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*=`)

// IsAssignment reports whether word has the form KEY=VALUE.
func IsAssignment(word string) bool { return assignment.MatchString(word) }

// Split makes a command of a line, as a shell would split it, with leading
// KEY=VALUE words as its environment. Nothing is expanded, and no shell runs.
func Split(line string) (Command, error) {
	parser := &shellwords.Parser{}
	words, err := parser.Parse(line)
	if err != nil {
		return Command{}, fmt.Errorf("can't split %q into words. Close its quotes, and quote any brackets", line)
	}
	if parser.Position >= 0 {
		return Command{}, fmt.Errorf("%q needs a shell, and is run with none. Write it as sh -c '...'", line)
	}
	var command Command
	for len(words) > 0 && IsAssignment(words[0]) {
		command.Env, words = append(command.Env, words[0]), words[1:]
	}
	if len(words) == 0 {
		return Command{}, fmt.Errorf("%q names no program", line)
	}
	command.Path, err = exec.LookPath(words[0])
	if err != nil {
		return Command{}, fmt.Errorf("can't run %q: %w", line, err)
	}
	command.Args = words[1:]
	command.Path, err = filepath.Abs(command.Path)
	return command, err
}
