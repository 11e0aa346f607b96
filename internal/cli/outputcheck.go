package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/schedscope/schedscope/internal/sys/outfile"
)

// checkFiles refuses output files that can't or must not be written. It runs first, so
// that no long run is wasted and no input is overwritten.
func (o *outputFlags) checkFiles(command *cobra.Command, args []string) error {
	taken := slices.Clone(args)
	for _, flag := range outputFileFlags(command) {
		if !command.Flags().Changed(flag) {
			continue
		}
		switch name := command.Flag(flag).Value.String(); {
		case name == "", name == os.DevNull:
		case strings.HasPrefix(name, "-"):
			return fmt.Errorf("--%s takes the name of a file, not %s", flag, name)
		case isSource(name):
			return fmt.Errorf("--%s %s would write over Go source or a module's file. Name another file", flag, name)
		case slices.ContainsFunc(taken, func(other string) bool { return sameFile(name, other) }):
			return fmt.Errorf("--%s would overwrite %s, which the command also uses. Name another file", flag, name)
		case isStdout(command, name) && (flag == "save" || flag == "perfetto" || o.json || command.Flags().Changed("format")):
			return fmt.Errorf("--%s %s is standard output, where the report goes. Name another file", flag, name)
		default:
			if err := outfile.Check(name); err != nil {
				return err
			}
			taken = append(taken, name)
		}
	}
	return nil
}

// moduleFiles are those that the go command keeps.
var moduleFiles = []string{"go.mod", "go.sum", "go.work", "go.work.sum"}

// isSource reports whether name, or what it links to, is a Go file or a module's file. One that does not exist yet
// counts too, since it would break the build. Case is ignored, as some file systems do.
func isSource(name string) bool {
	linked, _ := filepath.EvalSymlinks(name)
	return slices.ContainsFunc([]string{name, linked}, func(path string) bool {
		path = strings.ToLower(filepath.ToSlash(path))
		return filepath.Ext(path) == ".go" || slices.Contains(moduleFiles, filepath.Base(path)) ||
			strings.HasSuffix("/"+path, "/vendor/modules.txt")
	})
}

func isStdout(command *cobra.Command, name string) bool {
	stdout, isFile := command.OutOrStdout().(*os.File)
	if !isFile || name == os.DevNull {
		return false
	}
	ours, errOurs := stdout.Stat()
	named, errNamed := os.Stat(name)
	return errOurs == nil && errNamed == nil && os.SameFile(ours, named)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB)
	}
	pathA, errA := filepath.Abs(a)
	pathB, errB := filepath.Abs(b)
	return errA == nil && errB == nil && pathA == pathB
}
