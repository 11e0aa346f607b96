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
	for input, want := range map[string]string{
		trace: trace, packed(t, trace): trace,
		log: log, "\ufeff" + log: log, utf16(log, unicode.BigEndian): log, packed(t, utf16(log, unicode.LittleEndian)): log,
		"\x00\x00" + log: "\x00\x00" + log, // as log rotation leaves it
	} {
		in, err := Open(strings.NewReader(input))
		if err != nil {
			t.Fatalf("%q: %v", input, err)
		}
		if got, err := io.ReadAll(in); string(got) != want || err != nil || in.IsTrace != (want == trace) {
			t.Errorf("%q gives %q, %v", input, got, err)
		}
	}
}

func TestStrangersAreNamed(t *testing.T) {
	var profile, dump bytes.Buffer
	if err := errors.Join(pprof.Lookup("heap").WriteTo(&profile, 0), pprof.Lookup("goroutine").WriteTo(&dump, 2)); err != nil {
		t.Fatal(err)
	}
	unpacker, _ := gzip.NewReader(bytes.NewReader(profile.Bytes()))
	bareProfile, _ := io.ReadAll(unpacker)
	for input, want := range map[string]string{
		"": "empty", packed(t, ""): "empty", "\x1f\x8bxx": "damaged gzip",
		profile.String(): "pprof", string(bareProfile): "pprof", dump.String(): "goroutine dump",
		"\n<!DOCTYPE html><title>Sign in": "HTML", `{"schema": 1, "document": "tune"}`: "schedscope report", "goos: linux\n": "benchmark",
		utf16(header, unicode.LittleEndian): "PowerShell", "starting\n" + header: "mixed",
		"PK\x03\x04\x00": "archive", "\x28\xb5\x2f\xfd\x00": "archive", "\x00\x01\x02": "binary", "hello\n": "no scheduler records",
	} {
		in, err := Open(strings.NewReader(input))
		if err == nil {
			err = in.NoLog()
		}
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: want %q, got %v", input, want, err)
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
		"unexpected EOF": {whole[:len(whole)-6] + "damage", largestUnpacked},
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
