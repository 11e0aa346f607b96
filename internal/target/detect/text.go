package detect

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/schedscope/schedscope/internal/sys/interrupt"
)

// ReadText returns the first limit bytes of a file as Open gives them, or of stdin if the name is "-".
func ReadText(ctx context.Context, name string, stdin io.Reader, limit int64) ([]byte, error) {
	return interrupt.Await(ctx, func() ([]byte, error) {
		if name == "-" {
			return readAll("standard input", stdin, limit)
		}
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		return readAll(name, file, limit)
	})
}

func readAll(name string, r io.Reader, limit int64) (content []byte, err error) {
	input, err := Open(r)
	if err == nil {
		content, err = io.ReadAll(io.LimitReader(input, limit))
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errDamagedGzip
	}
	if _, hasName := errors.AsType[*fs.PathError](err); err != nil && !hasName {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return content, err
}
