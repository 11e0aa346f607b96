package patch

import (
	"bytes"
	"cmp"
	"fmt"
	"go/format"
	"slices"
)

// Source is a Go file as it was parsed.
type Source struct {
	Name string
	Text []byte
}

// Edit replaces the bytes from Start to End with Text, or else adds an import.
type Edit struct {
	Source     *Source
	Start, End int
	Text       string
	// Import is a spec to add, such as `"bufio"` with its quotes.
	Import string
}

// New applies edits. Insertions at one place keep their order, and an edit that is given twice counts once.
// Imports that lose their last use are removed.
func New(edits []Edit) (Patch, error) {
	bySource := map[*Source][]Edit{}
	for _, edit := range edits {
		if !slices.Contains(bySource[edit.Source], edit) {
			bySource[edit.Source] = append(bySource[edit.Source], edit)
		}
	}
	patch := Patch{}
	for source, edits := range bySource {
		text, err := apply(source.Text, edits)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", source.Name, err)
		}
		patch[source.Name] = Versions{Old: source.Text, New: text}
	}
	return patch, nil
}

var (
	byteOrderMark = []byte("\ufeff")
	lf, crlf      = []byte("\n"), []byte("\r\n")
)

// apply formats only a file that was formatted, so that no other line changes. It keeps CRLF and a byte order mark.
func apply(original []byte, edits []Edit) ([]byte, error) {
	text, err := splice(original, edits)
	if err != nil {
		return nil, err
	}
	allCRLF := bytes.Count(original, crlf) == bytes.Count(original, lf)
	plain := func(text []byte) []byte {
		if allCRLF {
			text = bytes.ReplaceAll(text, crlf, lf)
		}
		return bytes.TrimPrefix(text, byteOrderMark)
	}
	before := plain(original)
	if text, err = updateImports(before, plain(text), edits); err != nil {
		return nil, err
	}
	if formatted, err := format.Source(before); err == nil && bytes.Equal(formatted, before) {
		if text, err = format.Source(text); err != nil {
			return nil, err
		}
	}
	if allCRLF {
		text = bytes.ReplaceAll(text, lf, crlf)
	}
	if bytes.HasPrefix(original, byteOrderMark) {
		text = slices.Concat(byteOrderMark, text)
	}
	return text, nil
}

func splice(original []byte, edits []Edit) ([]byte, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var text []byte
	done := 0
	for _, edit := range edits {
		if edit.Start < done {
			return nil, fmt.Errorf("two edits overlap at byte %d", edit.Start)
		}
		text = append(text, original[done:edit.Start]...)
		text = append(text, edit.Text...)
		done = edit.End
	}
	return append(text, original[done:]...), nil
}
