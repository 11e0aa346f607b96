package vetdriver

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/outfile"
)

// patch holds the files that the safe fixes change, in the user's own modules.
type patch struct {
	files map[string][]byte   // new contents, by absolute path
	fixed []report.VetFinding // at their places before the change
}

func (r *result) patch() patch {
	p := patch{files: map[string][]byte{}}
	edits := map[string][]report.Edit{}
	for _, f := range r.document.Findings {
		if file := f.Location.File; f.Change != nil && r.own[file] {
			edits[file] = append(edits[file], f.Change.Edits...)
			p.fixed = append(p.fixed, f)
		}
	}
	for file, list := range edits {
		p.files[file] = rewrite(r.sources.text[file], list)
	}
	return p
}

// recheck checks the packages with a patch applied in memory, and fails if it breaks one.
func recheck(ctx context.Context, options Options, before *result, p patch) (*report.Vet, error) {
	after, err := check(ctx, options, p.files)
	if err != nil {
		return nil, err
	}
	if after.document.Packages < before.document.Packages {
		return nil, errors.New(strings.Join(after.document.Errors, "\n"))
	}
	return after.document, nil
}

// fix applies the safe changes, and returns the findings that are left. It
// writes nothing until it has seen that the changed packages compile.
func fix(ctx context.Context, options Options, before *result) (*report.Vet, error) {
	document := before.document
	if p := before.patch(); len(p.fixed) > 0 {
		after, err := recheck(ctx, options, before, p)
		if err != nil {
			return nil, fmt.Errorf("no file was changed, because the fixed code could not be checked: %w\n"+
				"Run vet without --fix, and make the changes by hand", err)
		}
		if err := replace(before.sources.text, p.files); err != nil {
			return nil, err
		}
		document = after
		document.Fixed = p.fixed
	}
	isForeign := func(f report.VetFinding) bool { return f.Change != nil && !before.own[f.Location.File] }
	if slices.ContainsFunc(before.document.Findings, isForeign) {
		document.Notes = append(document.Notes, "--fix changes only your own modules, not dependencies or the standard library.")
	}
	return document, nil
}

// replace writes the changed files, having first made sure of them all.
func replace(original, changed map[string][]byte) error {
	files := slices.Sorted(maps.Keys(changed))
	for _, file := range files {
		if err := checkWritable(file, original[file]); err != nil {
			return fmt.Errorf("no file was changed: %w", err)
		}
	}
	for i, file := range files {
		if err := outfile.Write(file, bytes.NewReader(changed[file]), outfile.Shared); err != nil {
			return fmt.Errorf("%w\n%d of %d files were fixed. Run vet --fix again for the rest", err, i, len(files))
		}
	}
	return nil
}

func checkWritable(name string, original []byte) error {
	if now, err := os.ReadFile(name); err != nil || !bytes.Equal(now, original) {
		return fmt.Errorf("%s changed while it was being checked. Run vet --fix again", name)
	}
	if info, err := os.Stat(name); err == nil && info.Mode()&0o200 == 0 {
		return fmt.Errorf("%s is read-only. Make it writable, or run vet without --fix", name)
	}
	if err := outfile.Check(name); err != nil { // its advice is for a name that the user chose
		return fmt.Errorf("can't write %s: %w. It and its directory must be writable, and the disk have room. "+
			"Fix that, or run vet without --fix", name, errors.Unwrap(err))
	}
	return nil
}

// rewrite applies edits that don't overlap. It formats only a file that was
// formatted, so that no other line changes.
func rewrite(original []byte, edits []report.Edit) []byte {
	text := slices.Clone(original)
	slices.SortStableFunc(edits, func(a, b report.Edit) int { return b.Offset - a.Offset })
	for _, edit := range edits {
		text = slices.Replace(text, edit.Offset, edit.Offset+edit.Length, []byte(edit.Text)...)
	}
	text = dropUnusedRuntime(text)
	if was, err := format.Source(original); err == nil && bytes.Equal(was, original) {
		if formatted, err := format.Source(text); err == nil {
			return formatted
		}
	}
	return text
}

// dropUnusedRuntime removes the import that the last runtime.Gosched needed.
// No fix removes the use of another package.
func dropUnusedRuntime(text []byte) []byte {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", text, parser.ParseComments)
	if err != nil {
		return text // checking the result reports it
	}
	for _, decl := range file.Decls {
		imports, ok := decl.(*ast.GenDecl)
		if !ok || imports.Tok != token.IMPORT {
			break
		}
		for _, spec := range imports.Specs {
			if spec.(*ast.ImportSpec).Path.Value != `"runtime"` || astutil.UsesImport(file, "runtime") {
				continue
			}
			var unused ast.Node = spec
			commented := slices.ContainsFunc(file.Comments, func(c *ast.CommentGroup) bool {
				return imports.Pos() < c.Pos() && c.Pos() < imports.End()
			})
			if len(imports.Specs) == 1 && (!commented || !imports.Lparen.IsValid()) {
				unused = imports
			}
			return cutLines(text, fset.Position(unused.Pos()).Offset, fset.Position(unused.End()).Offset)
		}
	}
	return text
}

// cutLines deletes a range, and its lines too if nothing else is on them.
func cutLines(text []byte, from, to int) []byte {
	before, after := bytes.TrimRight(text[:from], " \t"), bytes.TrimLeft(text[to:], " \t\r")
	if bytes.HasSuffix(before, []byte("\n")) && bytes.HasPrefix(after, []byte("\n")) {
		return slices.Concat(before, after[1:])
	}
	return slices.Concat(text[:from], bytes.TrimPrefix(text[to:], []byte(";")))
}
