package detect

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/schedscope/schedscope/internal/report/units"
)

const (
	// startSize is how much of a file decides its format.
	startSize = 16 << 10
	// maxUnpacked is hours of a busy server's trace.
	maxUnpacked = 16e9
)

var errDamagedGzip = errors.New("it is a damaged gzip file. Copy it again")

// Input is a file's content, unpacked, and in UTF-8 if it is text.
type Input struct {
	io.Reader
	Format Format
	// Verbatim is set if Reader gives the file's own bytes.
	Verbatim bool

	start []byte
}

// Open recognises what r holds. Its errors follow a file's name and a colon.
// Damage to a gzip stream past its start is read as io.ErrUnexpectedEOF.
func Open(r io.Reader) (*Input, error) { return open(r, maxUnpacked) }

func open(r io.Reader, limit int64) (*Input, error) {
	in := &Input{Verbatim: true}
	if err := in.peek(r); err != nil {
		return nil, err
	}
	gzipped := in.startsWith("\x1f\x8b")
	if gzipped {
		unpacker, err := gzip.NewReader(in.Reader)
		if err != nil {
			return nil, errDamagedGzip
		}
		if err := in.filter(&gzipReader{reader: unpacker, limit: limit}); err != nil {
			return nil, err
		}
	}
	// A log that was truncated under its writer, as logrotate's copytruncate does, starts with a hole.
	if in.startsWith("\x00") {
		if err := in.filter(&holeSkipper{reader: in.Reader, limit: limit}); err != nil {
			return nil, err
		}
		if len(in.start) == 0 {
			in.Format = Binary
			return in, nil
		}
	}
	hasBOM := in.startsWith("\xef\xbb\xbf") || in.startsWith("\xff\xfe") || in.startsWith("\xfe\xff")
	if hasBOM {
		if err := in.filter(transform.NewReader(in.Reader, unicode.BOMOverride(transform.Nop))); err != nil {
			return nil, err
		}
	}
	switch in.Format = Of(in.start); {
	case in.Format == Trace && hasBOM:
		in.Format = TraceAsText
	case in.Format == Binary && gzipped: // a profile's fields may come in any order
		in.Format = Profile
	}
	return in, nil
}

func (in *Input) startsWith(prefix string) bool { return bytes.HasPrefix(in.start, []byte(prefix)) }

// filter reads on through r, which changes the content.
func (in *Input) filter(r io.Reader) error {
	in.Verbatim = false
	return in.peek(r)
}

func (in *Input) peek(r io.Reader) error {
	buffered := bufio.NewReaderSize(r, startSize)
	start, err := buffered.Peek(startSize)
	in.Reader, in.start = buffered, bytes.Clone(start)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}

// gzipReader makes damage to a gzip stream read as a cut, so that what came before it still counts.
type gzipReader struct {
	reader      io.Reader
	read, limit int64
}

func (g *gzipReader) Read(p []byte) (int, error) {
	n, err := g.reader.Read(p)
	if g.read += int64(n); g.read > g.limit {
		return 0, fmt.Errorf("it unpacks to more than the limit of %s. Record less, or unpack it yourself",
			units.Bytes(float64(g.limit)))
	}
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	if corrupt || errors.Is(err, gzip.ErrChecksum) || errors.Is(err, gzip.ErrHeader) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// holeSkipper drops the NULs at the start of a stream, and ends the stream if there are more than limit.
type holeSkipper struct {
	reader io.Reader
	limit  int64
	past   bool
}

func (h *holeSkipper) Read(p []byte) (int, error) {
	for !h.past {
		n, err := h.reader.Read(p)
		if bytes.Count(p[:n], []byte{0}) < n {
			h.past = true
			return copy(p, bytes.TrimLeft(p[:n], "\x00")), err
		}
		if err != nil {
			return 0, err
		}
		if h.limit -= int64(n); h.limit < 0 {
			return 0, io.EOF
		}
	}
	return h.reader.Read(p)
}
