// Package target says what the user named, and builds it if it is source.
package target

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Target is a recording or a program. Exactly one field is set.
type Target struct {
	File    string
	Program *Program
}

// Resolve finds what name stands for. Tags are the build tags, separated by commas.
func Resolve(ctx context.Context, name, tags string) (Target, error) {
	info, err := os.Stat(name)
	var program *Program
	switch {
	case err == nil && info.IsDir():
		program, err = inDirectory(ctx, name, tags)
	case err == nil && filepath.Ext(name) == ".go":
		program, err = ofFile(ctx, name, tags)
	case err == nil:
		return Target{File: name}, nil
	case isAddress(name):
		err = fmt.Errorf("%s is a server, which diagnose can't reach by itself. Save a trace with `curl -o run.trace 'http://HOST:PORT/debug/pprof/trace?seconds=5'` and name that file", name)
	case errors.Is(err, fs.ErrPermission):
	case isPath(name):
		err = fmt.Errorf("there is no file or directory %s. Name a main package, a .go file or a trace", name)
	default:
		program, err = list(ctx, "", name, tags)
	}
	return Target{Program: program}, err
}

func isAddress(name string) bool {
	_, port, _ := net.SplitHostPort(name)
	_, err := strconv.ParseUint(port, 10, 16)
	return err == nil || strings.HasPrefix(name, "http://") || strings.HasPrefix(name, "https://")
}

// isPath tells a mistyped path from a package pattern, for which the go command has the better error.
func isPath(name string) bool {
	if strings.Contains(name, "...") {
		return false
	}
	return name == "" || filepath.IsAbs(name) || name[0] == '.' || name[0] == '-' ||
		filepath.Ext(name) != "" && !strings.Contains(name, "/") || strings.HasSuffix(name, ".go") || strings.HasSuffix(name, ".trace")
}
