package compare

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"

	"github.com/schedscope/schedscope/internal/measure/benchfile"
	"github.com/schedscope/schedscope/internal/measure/workload"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/target/detect"
)

// maxFileSize is far above any benchmark output, even with its logs.
const maxFileSize = 256 << 20

// saved is what a file holds. Exactly one field is set, unless it could not be read.
type saved struct {
	benchmarks *benchfile.File
	diagnosis  *report.Diagnosis
	lab        *report.Lab
	// other is content of no kind that this package reads. It comes with an error, and may be a goroutine dump.
	other []byte
}

func (s saved) kind() string {
	switch {
	case s.diagnosis != nil:
		return "a diagnosis"
	case s.lab != nil:
		return "a lab document"
	}
	return "benchmark output"
}

var documentStart = regexp.MustCompile(`^\s*\{\s*"(schema|document)"`)

func load(ctx context.Context, name string, stdin io.Reader) (saved, error) {
	if _, err := os.Stat(name); err == nil && !isSaved(workload.Subject{Target: name}) {
		return saved{}, fmt.Errorf("%s is a program, and the other side is not. Name two programs, "+
			"or two files of results", name)
	}
	data, err := detect.ReadText(ctx, name, stdin, maxFileSize+1)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return saved{}, fmt.Errorf("there is no file %s. Name the output of `go test -bench`, or a saved diagnosis", name)
	case err != nil:
		return saved{}, err
	case len(data) > maxFileSize:
		return saved{}, fmt.Errorf("%s is over %d MB. Keep only its results, as with `grep -E '^(Benchmark|pkg:)'`",
			name, maxFileSize>>20)
	case len(bytes.TrimSpace(data)) == 0:
		return saved{}, fmt.Errorf("%s is empty. Check the command that wrote it", name)
	case detect.IsTrace(data):
		return saved{}, fmt.Errorf("%s is an execution trace. Save `schedscope diagnose --json` of each trace, "+
			"and compare those", name)
	}
	var header report.Header
	if err := json.Unmarshal(data, &header); header.Document != "" || err != nil && documentStart.Match(data) {
		return loadDocument(name, data)
	}
	file := benchfile.Parse(string(data))
	if len(file.Series) == 0 && len(file.Dropped) > 0 {
		return saved{}, fmt.Errorf("%s holds no whole benchmark result. %s", name, file.DroppedNote(name))
	}
	if len(file.Series) == 0 {
		return saved{other: data}, fmt.Errorf("%s holds no benchmark results. "+
			"Write it with `go test -run '^$' -bench . -count 10`, or name two goroutine dumps", name)
	}
	return saved{benchmarks: file}, nil
}

func loadDocument(name string, data []byte) (document saved, err error) {
	header, err := report.ReadHeader(data)
	switch {
	case err != nil:
	case header.Document == report.LabDocument:
		document.lab, err = report.Decode[report.Lab](data)
	case header.Document == report.DiagnosisDocument:
		document.diagnosis, err = report.Decode[report.Diagnosis](data)
	default:
		err = fmt.Errorf("is a %q document, which can't be compared. Name two diagnoses, two lab documents, "+
			"or two files of benchmark output", header.Document)
	}
	if err != nil {
		return saved{}, fmt.Errorf("%s %w", name, err)
	}
	return document, nil
}
