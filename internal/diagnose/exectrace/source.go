package exectrace

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/schedscope/schedscope/internal/sys/scratch"
)

// source is scanned once from start to end, and lets the batches of the current generation be read again.
// A generation's tables come after its events, and its threads have to be read side by side.
type source interface {
	io.ReaderAt
	// peek returns the next batch's header and first byte, or as much as is left. At the end it returns io.EOF.
	peek() ([]byte, error)
	// take passes over a header and a body, and returns the body's offset for ReadAt.
	take(header, body int) (offset int64, err error)
	// release ends the use of all that was taken.
	release()
	close()
}

func newSource(r io.Reader) source {
	if file, ok := r.(interface {
		io.ReaderAt
		io.Seeker
	}); ok {
		// A pipe or a terminal fails to seek, or has no size.
		start, startErr := file.Seek(0, io.SeekCurrent)
		if startErr == nil && start >= headerSize {
			if size, err := file.Seek(0, io.SeekEnd); err == nil {
				return &fileSource{ReaderAt: file, offset: start, size: size}
			}
		}
	}
	return &spool{input: bufio.NewReaderSize(r, 2*maxBatchSize), memory: make([]byte, 0, spoolMemory)}
}

// fileSource reads batches where they lie.
type fileSource struct {
	io.ReaderAt
	offset, size int64
	buffer       [maxBatchHeader + 1]byte
}

func (f *fileSource) peek() ([]byte, error) {
	if f.offset >= f.size {
		return nil, io.EOF
	}
	start := f.buffer[:min(int64(len(f.buffer)), f.size-f.offset)]
	return start, readAt(f, start, f.offset)
}

func (f *fileSource) take(header, body int) (int64, error) {
	offset := f.offset + int64(header)
	if f.offset = offset + int64(body); f.offset > f.size {
		return 0, inputError(io.ErrUnexpectedEOF)
	}
	return offset, nil
}

func (f *fileSource) release() {}
func (f *fileSource) close()   {}

// spoolMemory is how much of a generation a spool holds before it turns to a temporary file.
const spoolMemory = 8 << 20

// spool keeps one generation of a stream. Offsets from cap(memory) up are in the file.
type spool struct {
	input    *bufio.Reader
	failure  error // of the input, which bufio reports only once
	memory   []byte
	file     *os.File
	fileSize int64
	remove   func()
}

func (s *spool) peek() ([]byte, error) {
	start := s.peekAtMost(maxBatchHeader + 1)
	switch {
	case s.failure != nil && !errors.Is(inputError(s.failure), errDamaged):
		return nil, s.failure
	case len(start) > 0:
		return start, nil
	case s.failure == io.EOF: //nolint:errorlint // a wrapped EOF is a cut
		return nil, io.EOF
	}
	return nil, inputError(s.failure)
}

func (s *spool) peekAtMost(n int) []byte {
	if s.failure != nil {
		n = min(n, s.input.Buffered())
	}
	data, err := s.input.Peek(n)
	if s.failure == nil {
		s.failure = err
	}
	return data
}

func (s *spool) take(header, body int) (offset int64, err error) {
	data := s.peekAtMost(header + body)
	if len(data) < header+body {
		return 0, inputError(s.failure)
	}
	if offset, err = s.keep(data[header:]); err != nil {
		return 0, fmt.Errorf("can't keep part of the trace in a temporary file: %w. "+
			"Set TMPDIR to a directory with room, or save the trace unpacked and name that file", err)
	}
	_, err = s.input.Discard(len(data))
	return offset, err
}

func (s *spool) keep(body []byte) (offset int64, err error) {
	if start := len(s.memory); start+len(body) <= cap(s.memory) {
		s.memory = append(s.memory, body...)
		return int64(start), nil
	}
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "schedscope-spool"); err != nil {
			return 0, err
		}
		s.remove = scratch.Hold(s.file.Name())
	}
	if _, err := s.file.WriteAt(body, s.fileSize); err != nil {
		return 0, err
	}
	offset = int64(cap(s.memory)) + s.fileSize
	s.fileSize += int64(len(body))
	return offset, nil
}

// ReadAt reads from within one batch.
func (s *spool) ReadAt(p []byte, offset int64) (int, error) {
	if inFile := offset - int64(cap(s.memory)); inFile >= 0 {
		return s.file.ReadAt(p, inFile)
	}
	return copy(p, s.memory[offset:]), nil
}

func (s *spool) release() { s.memory, s.fileSize = s.memory[:0], 0 }

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // its contents are of no more use
		s.remove()
	}
}

// readAt fills p.
func readAt(r io.ReaderAt, p []byte, offset int64) error {
	if n, err := r.ReadAt(p, offset); n < len(p) {
		return inputError(err)
	}
	return nil
}
