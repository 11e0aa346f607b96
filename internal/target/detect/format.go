// Package detect recognises a file by its content, and undoes what saving it may have done: gzip, UTF-16,
// a byte order mark, leading NULs.
package detect

import (
	"bytes"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/schedscope/schedscope/internal/target/schedrecord"
)

// Format is what a file holds, going by its start.
type Format uint8

const (
	Empty Format = iota
	Trace
	TraceAsText // ruined by a change of encoding or of line endings
	TraceMixed  // after other output
	Profile     // pprof's protocol buffer
	Archive
	Binary // of any other kind

	// The rest are text. Any of them may also hold scheduler records, further on.

	HTML
	Report // saved from --json
	GoroutineDump
	Benchmarks
	Text // of any other kind
)

// IsText reports whether the format is made of lines.
func (f Format) IsText() bool { return f >= HTML }

// In these patterns, a byte that is not UTF-8 matches U+FFFD.
var (
	traceHeader = regexp.MustCompile(`^go 1\.\d+ trace`)
	// archiveStart matches zip, bzip2, xz, zstd and tar.
	archiveStart = regexp.MustCompile(`(?s)^(PK\x03\x04|BZh|\x{FFFD}7zXZ|\(\x{FFFD}/\x{FFFD}|.{200,257}ustar)`)
	// profileStart matches a profile's time, its sample type or its period's type.
	profileStart = regexp.MustCompile(`^(\x48[^\x00-\x7f]|\x0a\x04\x08|\x5a\x04\x08)`)
)

var textFormats = []struct {
	format  Format
	pattern *regexp.Regexp
}{
	{HTML, regexp.MustCompile(`(?i)^\s*(<!doctype html|<html|<head|<body|<!--)`)},
	{Report, regexp.MustCompile(`(?s)^\s*\{(\s*"(schema|document)"|.*"schema":.*"document":)`)},
	{GoroutineDump, regexp.MustCompile(`goroutine \d+ .*\[|goroutine profile:`)},
	{Benchmarks, regexp.MustCompile(`(?m)^(goos: |Benchmark\S+\s+\d)`)},
}

// Of returns the format of content that is already unpacked, and in UTF-8 if it is text.
func Of(content []byte) Format {
	start := content[:min(len(content), startSize)]
	switch {
	case len(start) == 0:
		return Empty
	case traceHeader.Match(start) && wasConverted(start):
		return TraceAsText
	case traceHeader.Match(start):
		return Trace
	case bytes.Contains(start, []byte(" trace\x00\x00\x00")):
		return TraceMixed
	case strings.HasPrefix(http.DetectContentType(start), "text/"), schedrecord.HasPiece(start):
		return textFormat(start)
	case archiveStart.Match(start):
		return Archive
	case profileStart.Match(start):
		return Profile
	}
	return Binary
}

// IsTrace reports whether content is an execution trace, whole or not.
func IsTrace(content []byte) bool { return traceHeader.Match(content) }

// wasConverted reports whether binary data went through a terminal, which puts a CR before every LF, or through a
// UTF-8 decoder, which replaces bytes. Either can happen once by chance, but not three times.
func wasConverted(data []byte) bool {
	const minTimes = 3
	lineFeeds := bytes.Count(data, []byte("\n"))
	if lineFeeds >= minTimes && lineFeeds == bytes.Count(data, []byte("\r\n")) {
		return true
	}
	return bytes.Count(data, []byte("\uFFFD")) >= minTimes && utf8.Valid(data[:bytes.LastIndex(data, []byte("\uFFFD"))])
}

func textFormat(start []byte) Format {
	for _, text := range textFormats {
		if text.pattern.Match(start) {
			return text.format
		}
	}
	return Text
}

// executableMagic starts a script, an ELF, a PE and the two kinds of Mach-O file.
var executableMagic = []string{"#!", "\x7fELF", "MZ", "\xcf\xfa\xed\xfe", "\xca\xfe\xba\xbe"}

// IsExecutable reports whether the named file is a program. Its mode can't tell, since some file systems mark
// every file as executable.
func IsExecutable(name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return false // reading a pipe would take its first bytes away
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	start, _ := io.ReadAll(io.LimitReader(file, 4))
	return slices.ContainsFunc(executableMagic, func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) })
}
