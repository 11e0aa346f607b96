package vetdriver

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/patch"
)

// fixable returns the findings in the user's own modules that have a safe fix.
func (r *result) fixable() []report.VetFinding {
	return slices.DeleteFunc(slices.Clone(r.document.Findings), func(f report.VetFinding) bool {
		return f.Change == nil || !r.own[f.Location.File]
	})
}

// patch makes the findings' changes in memory.
func (r *result) patch(findings []report.VetFinding) (patch.Patch, error) {
	var edits []patch.Edit
	sources := map[string]*patch.Source{}
	for _, f := range findings {
		name := f.Location.File
		if sources[name] == nil {
			sources[name] = &patch.Source{Name: name, Text: r.sources.text[name]}
		}
		for _, edit := range f.Change.Edits {
			end := edit.Offset + edit.Length
			edits = append(edits, patch.Edit{Source: sources[name], Start: edit.Offset, End: end, Text: edit.Text})
		}
	}
	return patch.New(edits)
}

// recheck checks the packages with the findings fixed in memory, and fails if that breaks one.
func recheck(
	ctx context.Context, options Options, before *result, findings []report.VetFinding,
) (patch.Patch, *report.Vet, error) {
	changes, err := before.patch(findings)
	if err != nil {
		return nil, nil, err
	}
	after, err := check(ctx, options, changes.Overlay())
	if err != nil {
		return nil, nil, err
	}
	if after.document.Packages < before.document.Packages {
		return nil, nil, errors.New(strings.Join(after.document.Errors, "\n"))
	}
	return changes, after.document, nil
}

// fix applies the safe changes, and returns the findings that are left. It
// writes nothing until it has seen that the changed packages compile.
func fix(ctx context.Context, options Options, before *result) (*report.Vet, error) {
	document := before.document
	if findings := before.fixable(); len(findings) > 0 {
		changes, after, err := recheck(ctx, options, before, findings)
		if err != nil {
			return nil, fmt.Errorf("no file was changed, because the fixed code could not be checked: %w\n"+
				"Run vet without --fix, and make the changes by hand", err)
		}
		if err := changes.Write(); err != nil {
			return nil, fmt.Errorf("%w\nSee that the files and their directories are writable, and run vet --fix again", err)
		}
		document = after
		document.Fixed = findings
	}
	isForeign := func(f report.VetFinding) bool { return f.Change != nil && !before.own[f.Location.File] }
	if slices.ContainsFunc(before.document.Findings, isForeign) {
		document.Notes = append(document.Notes,
			"--fix changes only your own modules, not dependencies or the standard library.")
	}
	return document, nil
}
