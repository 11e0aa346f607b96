package detect

import (
	"context"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/schedscope/schedscope/internal/sys/interrupt"
)

// ReadText returns the first limit bytes of a file in UTF-8, or of stdin if the name is "-".
func ReadText(ctx context.Context, name string, stdin io.Reader, limit int64) ([]byte, error) {
	return interrupt.Await(ctx, func() ([]byte, error) {
		if name == "-" {
			return io.ReadAll(io.LimitReader(inUTF8(stdin), limit))
		}
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		return io.ReadAll(io.LimitReader(inUTF8(file), limit))
	})
}

func inUTF8(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}
