// Package detect is the one place that recognises a recording by its content, and that decodes a saved file.
package detect

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/schedscope/schedscope/internal/report/units"
)

const (
	startSize = 4 << 10
	// largestUnpacked is hours of a busy server's trace.
	largestUnpacked = 16e9
)

// Input is a recording, unpacked, and in UTF-8 if it is text.
type Input struct {
	io.Reader
	// IsTrace is set for an execution trace. Anything else is text, which may be a scheduler log.
	IsTrace bool
	// Verbatim is set if Reader gives the file's own bytes.
	Verbatim bool

	start []byte
}

var traceHeader = regexp.MustCompile(`^go 1\.\d+ trace`)

// IsTrace reports whether an execution trace starts so.
func IsTrace(start []byte) bool { return traceHeader.Match(start) }

// Open looks at the start of r. Its errors say what r seems to be, and what to do.
func Open(r io.Reader) (*Input, error) { return open(r, largestUnpacked) }

func open(r io.Reader, limit int64) (*Input, error) {
	in := &Input{Reader: r, Verbatim: true}
	if err := in.peek(); err != nil {
		return nil, err
	}
	packed := bytes.HasPrefix(in.start, []byte("\x1f\x8b"))
	if packed {
		unpacker, err := gzip.NewReader(in.Reader)
		if err != nil {
			return nil, errors.New("it is a damaged gzip file. Copy it again")
		}
		in.Reader, in.Verbatim = &unpacked{reader: unpacker, limit: limit}, false
		if err := in.peek(); err != nil {
			return nil, err
		}
	}
	if in.IsTrace = IsTrace(in.start); in.IsTrace {
		return in, nil
	}
	in.Reader = inUTF8(in.Reader)
	if err := in.peek(); err != nil {
		return nil, err
	}
	if err := in.refuse(packed); err != nil {
		return nil, err
	}
	return in, nil
}

func (in *Input) peek() error {
	buffered := bufio.NewReaderSize(in.Reader, startSize)
	start, err := buffered.Peek(startSize)
	in.Reader, in.start = buffered, bytes.Clone(start)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}

// unpacked makes damage to a gzip stream read as a cut, so that what came before it still counts.
type unpacked struct {
	reader      io.Reader
	read, limit int64
}

func (u *unpacked) Read(p []byte) (int, error) {
	n, err := u.reader.Read(p)
	if u.read += int64(n); u.read > u.limit {
		return 0, fmt.Errorf("it unpacks to more than the limit of %s. Record less, or unpack it yourself", units.Bytes(float64(u.limit)))
	}
	if errors.As(err, new(flate.CorruptInputError)) || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}
