package held

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/callstack"
	"github.com/schedscope/schedscope/internal/diagnose/source"
)

// ForStacks reads the code that the stacks are in, and the rest of the tree under root if they are of it.
func ForStacks(stacks []callstack.Stack, tree *source.Tree, root string) *Program {
	var files []string
	var ownSource bool
	seen := map[string]bool{}
	for _, stack := range stacks {
		for _, frame := range stack {
			if !seen[frame.File] && tree.Has(frame) && !KnownByName(frame) {
				files = append(files, tree.Path(frame))
				ownSource = ownSource || tree.Owner(frame) == source.User && strings.HasPrefix(tree.Path(frame), root)
			}
			seen[frame.File] = true
		}
	}
	if !ownSource {
		root = ""
	}
	return Load(files, root, tree.Overlay)
}

// KnownByName reports whether the names of the calls into a frame's package tell more than its source would.
func KnownByName(frame callstack.Frame) bool { return frame.Is("golang.org/x/sync/") }

func (p *Program) readFile(name string) ([]byte, error) {
	if edited, ok := p.overlay[name]; ok {
		return edited, nil
	}
	return os.ReadFile(name)
}

// Text returns a place's line of source.
func (p *Program) Text(at Place) string {
	text, _ := p.readFile(at.Func.File)
	lines := strings.Split(string(text), "\n")
	if at.Line < 1 || at.Line > len(lines) {
		return ""
	}
	return strings.TrimSpace(lines[at.Line-1])
}

// IsUsers reports whether a function is in the user's tree, and not in a dependency.
func (p *Program) IsUsers(f *Func) bool {
	rest, inside := strings.CutPrefix(f.File, p.root+string(filepath.Separator))
	return inside && p.root != "" && !strings.Contains("/"+filepath.ToSlash(rest), "/vendor/")
}
