package main

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
)

// recordingProcs is the GOMAXPROCS of every trace. Several examples do more work for each P.
const recordingProcs = "2"

// A corpus is the traces of the examples in one clone.
type corpus struct{ root string }

func (c corpus) examples() string { return filepath.Join(c.root, "examples") }

func (c corpus) traces() string {
	return filepath.Join(c.root, "internal", "repotest", "corpus", "testdata")
}

func (c corpus) trace(test testCase) string {
	return filepath.Join(c.traces(), test.String()+".trace.gz")
}

// diagnose reads the case's trace, beside its source.
func (c corpus) diagnose(test testCase) (*report.Diagnosis, error) {
	if err := c.checkCurrent(test); err != nil {
		dir, _ := filepath.Rel(c.root, test.dir)
		return nil, fmt.Errorf("%w. Record it, on an idle machine:\n\tgo run ./internal/repotest/corpus record %s", err, dir)
	}
	return diagnose("--source", c.examples(), c.trace(test))
}

// checkCurrent compares the fingerprint in the trace's gzip header with the program's.
func (c corpus) checkCurrent(test testCase) error {
	want, err := test.fingerprint()
	if err != nil {
		return err
	}
	file, err := os.Open(c.trace(test))
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	reader, err := gzip.NewReader(file)
	if err != nil {
		return err
	}
	if reader.Comment != want {
		return errors.New("the example has changed since its trace was recorded")
	}
	return nil
}

// record replaces the case's trace, and diagnoses the new one.
func (c corpus) record(test testCase) (*report.Diagnosis, error) {
	if !strings.HasPrefix(test.dir, c.examples()+string(filepath.Separator)) {
		return nil, fmt.Errorf("the corpus holds only programs under %s", c.examples())
	}
	fingerprint, err := test.fingerprint()
	if err != nil {
		return nil, err
	}
	trace, err := test.captureTrace()
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression) // fails only for a wrong level
	writer.Comment = fingerprint
	_, err = writer.Write(trace)
	if err := errors.Join(err, writer.Close()); err != nil {
		return nil, err
	}
	if err := os.WriteFile(c.trace(test), packed.Bytes(), 0o644); err != nil {
		return nil, err
	}
	return c.diagnose(test)
}

// captureTrace runs the program, built with -trimpath so that its trace holds no path of this machine.
func (c testCase) captureTrace() ([]byte, error) {
	if err := errors.Join(os.Setenv("GOFLAGS", "-trimpath"), os.Setenv("GOMAXPROCS", recordingProcs)); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "corpus")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "run.trace")
	flags := []string{"--save", path}
	if c.variant == faulty && c.label.Clip != "" {
		flags = append(flags, "--duration", c.label.Clip)
	}
	if _, err := c.diagnoseLive(flags...); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// fingerprint is a hash of the program's Go files and arguments. A checkout's line endings don't count.
func (c testCase) fingerprint() (string, error) {
	entries, err := os.ReadDir(c.dir)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q\n", slices.Concat(c.label.Flags, c.args))
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			source, err := os.ReadFile(filepath.Join(c.dir, name))
			if err != nil {
				return "", err
			}
			fmt.Fprintf(hash, "%s %q\n", name, bytes.ReplaceAll(source, []byte("\r\n"), []byte("\n")))
		}
	}
	return fmt.Sprintf("source %x", hash.Sum(nil)), nil
}
