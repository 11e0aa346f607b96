package main

import (
	"compress/gzip"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// FuzzDiagnose changes one byte of a recorded trace. Many such traces still decode, so the damage reaches the rules.
// They may be refused, but must not cause a panic, or budgets that don't add up.
func FuzzDiagnose(f *testing.F) {
	var traces [][]byte
	for _, name := range []string{"lock-contention", "serial-stage", "straggler", "timer-wait", "partial-deadlock"} {
		traces = append(traces, unpack(f, filepath.Join("testdata", name+".faulty.trace.gz")))
	}
	rng := rand.New(rand.NewPCG(1, 2))
	for i := range 100 {
		f.Add(uint(i), rng.Uint(), byte(rng.Uint()))
	}
	f.Fuzz(func(t *testing.T, which, offset uint, value byte) {
		trace := slices.Clone(traces[which%uint(len(traces))])
		trace[offset%uint(len(trace))] = value
		path := filepath.Join(t.TempDir(), "damaged.trace")
		if err := os.WriteFile(path, trace, 0o600); err != nil {
			t.Fatal(err)
		}
		d, err := diagnose("--source", "../../../examples", path)
		if err != nil {
			t.Skip(err)
		}
		if err := checkBudgets(d); err != nil {
			t.Error(err)
		}
	})
}

func unpack(f *testing.F, path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		f.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	reader, err := gzip.NewReader(file)
	if err != nil {
		f.Fatal(err)
	}
	trace, err := io.ReadAll(reader)
	if err != nil {
		f.Fatal(err)
	}
	return trace
}
