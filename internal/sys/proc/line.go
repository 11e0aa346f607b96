package proc

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/mattn/go-shellwords"
)

var assignment = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*=`)

// IsAssignment reports whether word has the form KEY=VALUE.
func IsAssignment(word string) bool { return assignment.MatchString(word) }

// Split makes a command of a line, as a shell would split it, with leading
// KEY=VALUE words as its environment. Nothing is expanded, and no shell runs.
func Split(line string) (Command, error) {
	parser := &shellwords.Parser{}
	words, err := parser.Parse(escapedFor(runtime.GOOS, line))
	if err != nil {
		return Command{}, fmt.Errorf("can't split %q into words. Close its quotes, and quote any brackets", line)
	}
	if parser.Position >= 0 {
		shell := "sh -c"
		if runtime.GOOS == "windows" {
			shell = "cmd /c"
		}
		return Command{}, fmt.Errorf("%q needs a shell, and is run with none. Write it as %s '...'", line, shell)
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

// escapedFor prepares a line for the parser, to which a backslash is an escape. On Windows it separates
// directories, and is an escape only before a double quote, as in that system's own command lines.
func escapedFor(goos, line string) string {
	if goos != "windows" {
		return line
	}
	var escaped strings.Builder
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'':
			escaped.WriteByte(c)
			if strings.HasPrefix(strings.TrimLeft(line[i:], `\`), `"`) {
				i++ // the next character is escaped, and opens or closes nothing
			}
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		}
		escaped.WriteByte(line[i])
	}
	return escaped.String()
}
