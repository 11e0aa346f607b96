package detect

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"runtime/pprof"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const header = "go 1.26 trace\x00\x00\x00"

func packed(t *testing.T, content string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	if _, err := io.WriteString(w, content); errors.Join(err, w.Close()) != nil {
		t.Fatal(err)
	}
	return out.String()
}

func utf16(text string, order unicode.Endianness) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
	return encoded
}

func TestRecordingsComeOutPlain(t *testing.T) {
	const trace, log = header + "\x01\xff\xfe", "SCHED 0ms: gomaxprocs=2 é\r\n"
	hole := strings.Repeat("\x00", 3*startSize+1)
	for input, want := range map[string]string{
		trace: trace, packed(t, trace): trace,
		log: log, "\ufeff" + log: log, utf16(log, unicode.BigEndian): log, packed(t, utf16(log, unicode.LittleEndian)): log,
		"\x00\x00" + log: log, hole + log: log, packed(t, hole+log): log,
	} {
		in, err := Open(strings.NewReader(input))
		if err != nil {
			t.Fatalf("%q: %v", input, err)
		}
		if got, err := io.ReadAll(in); string(got) != want || err != nil || (in.Format == Trace) != (want == trace) {
			t.Errorf("%.40q gives %q, %v", input, got, err)
		}
	}
}

func TestFormats(t *testing.T) {
	var profile, dump bytes.Buffer
	if err := errors.Join(pprof.Lookup("heap").WriteTo(&profile, 0), pprof.Lookup("goroutine").WriteTo(&dump, 2)); err != nil {
		t.Fatal(err)
	}
	unpacker, _ := gzip.NewReader(bytes.NewReader(profile.Bytes()))
	bareProfile, _ := io.ReadAll(unpacker)
	const events = header + "\x01\n\xff\x02\n\x80\r\n\x90\x04\n"
	for input, want := range map[string]Format{
		"": Empty, packed(t, ""): Empty,
		profile.String(): Profile, string(bareProfile): Profile, dump.String(): GoroutineDump,
		"\n<!DOCTYPE html><title>Sign in": HTML, `{"schema": 1, "document": "tune"}`: Report, "goos: linux\n": Benchmarks,
		events:                                   Trace,
		utf16(header, unicode.LittleEndian):      TraceAsText,
		strings.ReplaceAll(events, "\n", "\r\n"): TraceAsText,
		strings.ToValidUTF8(events, "\uFFFD"):    TraceAsText,
		"starting\n" + header:                    TraceMixed,
		"PK\x03\x04\x00":                         Archive, "\x28\xb5\x2f\xfd\x00": Archive,
		"\x00\x01\x02": Binary, "\x00\x00": Binary, "hello\n": Text,
	} {
		if in, err := Open(strings.NewReader(input)); err != nil || in.Format != want {
			t.Errorf("%.20q: want format %d, got %+v, %v", input, want, in, err)
		}
	}
}

func TestReadText(t *testing.T) {
	const text = "BenchmarkA 1 2 ns/op\n"
	whole := packed(t, text)
	if got, err := ReadText(t.Context(), "-", strings.NewReader(whole), 100); string(got) != text || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for size := 2; size < len(whole); size++ {
		if _, err := ReadText(t.Context(), "-", strings.NewReader(whole[:size]), 100); !errors.Is(err, errDamagedGzip) {
			t.Errorf("cut to %d bytes: %v", size, err)
		}
	}
}

func TestUnpacking(t *testing.T) {
	whole := packed(t, header+strings.Repeat("x", 100_000))
	for want, c := range map[string]struct {
		input string
		limit int64
	}{
		"limit of 50 kB": {whole, 50_000},
		"unexpected EOF": {whole[:len(whole)-6] + "damage", maxUnpacked},
	} {
		in, err := open(strings.NewReader(c.input), c.limit)
		if err == nil {
			_, err = io.ReadAll(in)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
