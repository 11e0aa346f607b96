package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

const (
	labelFile   = "case.json"
	healthyKind = "none"
)

// A label is the content of a case.json: what is wrong with a program, and how to run it.
type label struct {
	Kind     string   `json:"kind"`
	Also     []string `json:"also"`     // other kinds that are right too
	Tolerate []string `json:"tolerate"` // kinds, or "inconclusive", that are not held against a report
	File     string   `json:"file"`
	From     int      `json:"from"`
	To       int      `json:"to"`
	Alt      [][2]int `json:"alt"`   // other ranges of lines that are right too
	Route    string   `json:"route"` // a word that one of the finding's endpoints must hold
	Flags    []string `json:"flags"` // schedscope's
	Args     []string `json:"args"`  // the program's
	// Fixed holds the arguments of the repaired program. If it is null, the folder fixed/ may hold the repair.
	Fixed []string `json:"fixed"`
	// Clip limits the length of the faulty program's trace in the corpus, as in "300ms", to keep it small.
	Clip string `json:"clip"`
}

// A variant is one way to run a labelled program.
type variant string

const (
	faulty  variant = "faulty"
	fixed   variant = "fixed"
	healthy variant = "healthy"
)

// A testCase is one run of a labelled program.
type testCase struct {
	label   label
	variant variant
	name    string // of the folder that holds the label
	dir     string // the main package
	args    []string
}

func (c testCase) String() string { return c.name + "." + string(c.variant) }

// findCases returns the cases of every labelled program in or under the folders.
func findCases(folders ...string) ([]testCase, error) {
	var cases []testCase
	for _, folder := range folders {
		before := len(cases)
		err := filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.Name() != labelFile {
				return err
			}
			found, err := loadCases(filepath.Dir(path))
			cases = append(cases, found...)
			return err
		})
		if err != nil {
			return nil, err
		}
		if len(cases) == before {
			return nil, fmt.Errorf("there is no %s in or under %s", labelFile, folder)
		}
	}
	return cases, nil
}

// loadCases returns the one case of a healthy program, or those of a faulty program and its repair.
func loadCases(dir string) ([]testCase, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(dir, labelFile)
	l, err := readLabel(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	first := testCase{label: l, variant: faulty, name: filepath.Base(dir), dir: dir, args: l.Args}
	if l.Kind == healthyKind {
		first.variant = healthy
		return []testCase{first}, nil
	}
	repair := first
	repair.variant = fixed
	if l.Fixed != nil {
		repair.args = l.Fixed
		return []testCase{first, repair}, nil
	}
	repair.dir = filepath.Join(dir, "fixed")
	if _, err := os.Stat(repair.dir); errors.Is(err, fs.ErrNotExist) {
		return []testCase{first}, nil
	}
	return []testCase{first, repair}, nil
}

func readLabel(path string) (label, error) {
	l := label{File: "main.go", Fixed: []string{"-fixed"}}
	data, err := os.ReadFile(path)
	if err != nil {
		return l, err
	}
	if err := json.Unmarshal(data, &l); err != nil {
		return l, err
	}
	if l.Kind == "" {
		return l, fmt.Errorf("it names no kind. A healthy program has the kind %q", healthyKind)
	}
	return l, nil
}

func (l label) acceptsKind(kind string) bool { return kind == l.Kind || slices.Contains(l.Also, kind) }

func (l label) tolerates(word string) bool { return slices.Contains(l.Tolerate, word) }

// ranges returns the lines that a finding may name. With none, any line is right.
func (l label) ranges() [][2]int {
	if l.From == 0 {
		return l.Alt
	}
	return append([][2]int{{l.From, max(l.From, l.To)}}, l.Alt...)
}
