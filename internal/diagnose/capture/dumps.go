package capture

import (
	"bytes"
	"context"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/dump"
)

// The dumps that are taken around a trace. The probe writes files of these names too.
const (
	dumpBeforeFile = "dump-before"
	dumpAfterFile  = "dump-after"
)

const (
	// maxDumped bounds the goroutines of a full dump, which stops the world for all of its length.
	// The probe has the same limit.
	maxDumped   = 10_000
	dumpTimeout = 10 * time.Second
	// maxDumpBytes is twice what the runtime prints at most.
	maxDumpBytes = 128 << 20
)

func dumpPaths(dir string) []string {
	return []string{filepath.Join(dir, dumpBeforeFile), filepath.Join(dir, dumpAfterFile)}
}

// saveDump starts with the goroutine profile, which hardly pauses the server, and keeps that if a full dump would.
func (s *Server) saveDump(ctx context.Context, path string) error {
	ctx, cancel := context.WithTimeout(ctx, dumpTimeout)
	defer cancel()
	limited := *s
	limited.maxBytes = maxDumpBytes
	var text bytes.Buffer
	if err := limited.get(ctx, "goroutine", url.Values{"debug": {"1"}}, &text); err != nil {
		return err
	}
	grouped, err := dump.Read(bytes.NewReader(text.Bytes()))
	if err != nil {
		return err
	}
	if grouped[0].Stated <= maxDumped {
		text.Reset()
		if err := limited.get(ctx, "goroutine", url.Values{"debug": {"2"}}, &text); err != nil {
			return err
		}
	}
	return os.WriteFile(path, text.Bytes(), 0o600)
}
