// Package target says what the user named, and builds it if it is source.
package target

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Stdin is the File that stands for standard input.
const Stdin = "-"

// Target is a file, a server or a program. Exactly one field is set.
type Target struct {
	File    string
	URL     string
	Program *Program
}

// Resolve finds what name stands for. Tags are the build tags, separated by commas.
func Resolve(ctx context.Context, name, tags string) (Target, error) {
	info, err := os.Stat(name)
	var program *Program
	switch {
	case name == Stdin:
		return Target{File: name}, nil
	case isURL(name):
		return Target{URL: name}, nil
	case err == nil && info.IsDir():
		program, err = inDirectory(ctx, name, tags)
	case err == nil && filepath.Ext(name) == ".go":
		program, err = ResolveFiles(ctx, []string{name}, tags)
	case err == nil:
		return Target{File: name}, nil
	case isAddress(name):
		err = errors.New("that looks like a server's address. Write it as a URL, as in http://localhost:6060")
	case errors.Is(err, fs.ErrPermission):
	case isPath(name):
		err = fmt.Errorf("there is no file or directory %s. Name a main package, a .go file or a trace", name)
	default:
		program, err = findProgram(ctx, "", tags, name)
	}
	return Target{Program: program}, err
}

func isAddress(name string) bool {
	return isURL(name) || hostAndPort.MatchString(name)
}

var hostAndPort = regexp.MustCompile(`^[^/]*:\d{1,5}([/?]|$)`)

func isURL(name string) bool {
	return strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://")
}

// isPath tells a mistyped path from a package pattern, for which the go command has the better error.
func isPath(name string) bool {
	if strings.Contains(name, "...") {
		return false
	}
	if name == "" || filepath.IsAbs(name) || name[0] == '.' || name[0] == '-' {
		return true
	}
	extension := filepath.Ext(name)
	return extension == ".go" || extension == ".trace" || extension != "" && !strings.Contains(name, "/")
}
