package detect

import (
	"bytes"
	"errors"
	"net/http"
	"regexp"
	"strings"
)

const recordOne = "Record an execution trace with `go test -trace`, runtime/trace or /debug/pprof/trace, or name the program's package or URL and let schedscope do it"

// refuse names what can be neither a trace nor a log.
func (in *Input) refuse(packed bool) error {
	switch kind := http.DetectContentType(in.start); {
	case len(in.start) == 0:
		return errors.New("it is empty. " + recordOne)
	case IsTrace(in.start):
		return errors.New("it is an execution trace that was saved as text, as PowerShell's > does, and that ruins it. Save it again with curl -o")
	case bytes.Contains(in.start, []byte(" trace\x00\x00\x00")):
		return errors.New("it is an execution trace mixed with other output. Write the trace to a file of its own")
	case strings.HasPrefix(kind, "text/"), bytes.Contains(in.start, []byte("gomaxprocs=")):
		return nil
	case archive.Match(in.start):
		return errors.New("it is an archive, or packed with something other than gzip. Unpack it first")
	case packed || profileStart.Match(in.start):
		return errors.New("it seems to be a pprof profile, such as a CPU profile, which has no scheduling events. `go tool pprof` reads it. " + recordOne)
	}
	return errors.New("it is binary, and not an execution trace. " + recordOne)
}

var (
	// These are zip, bzip2, xz, zstd and tar. A byte that is not UTF-8 matches U+FFFD.
	archive = regexp.MustCompile(`(?s)^(PK\x03\x04|BZh|\x{FFFD}7zXZ|\(\x{FFFD}/\x{FFFD}|.{200,257}ustar)`)
	// A profile starts with its time, its sample type or its period's.
	profileStart = regexp.MustCompile(`^(\x48\x{FFFD}|\x48[^\x00-\x7f]|\x0a\x04\x08|\x5a\x04\x08)`)
)

var strangers = []struct {
	sign *regexp.Regexp
	is   string
}{
	{regexp.MustCompile(`(?i)^\s*(<!doctype html|<html|<head|<body|<!--)`), "it is an HTML page, perhaps a login or an error page. Save /debug/pprof/trace?seconds=5 itself, or name the server's URL, with --header to log in"},
	{regexp.MustCompile(`goroutine \d+ .*\[|goroutine profile:`), "it is a goroutine dump, which shows one moment and no scheduling. " + recordOne},
	{regexp.MustCompile(`(?s)^\s*\{.*"schema":.*"document":`), "it is a report that schedscope saved, not a recording. `schedscope report` shows it again"},
	{regexp.MustCompile(`(?m)^(goos: |Benchmark\S+\s+\d)`), "it is benchmark output. `schedscope compare` takes two such files, and `schedscope diagnose --bench` traces a benchmark"},
}

// NoLog says what text seems to be, once it has turned out to have no scheduler records.
func (in *Input) NoLog() error {
	for _, stranger := range strangers {
		if stranger.sign.Match(in.start) {
			return errors.New(stranger.is)
		}
	}
	return errors.New("it is text with no scheduler records. GODEBUG=schedtrace=100 makes a program print them to standard error. For more than that shows: " +
		strings.ToLower(recordOne[:1]) + recordOne[1:])
}
