package diagnose

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/google/pprof/profile"

	"github.com/schedscope/schedscope/internal/diagnose/dump"
	"github.com/schedscope/schedscope/internal/diagnose/profiles"
	"github.com/schedscope/schedscope/internal/diagnose/schedtrace"
	"github.com/schedscope/schedscope/internal/report/units"
	"github.com/schedscope/schedscope/internal/target/detect"
)

// maxProfileBytes is unpacked, and many times the size of a large program's profile.
const maxProfileBytes = 256e6

func readWhole(content io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(content, maxProfileBytes+1))
	switch {
	case len(data) > maxProfileBytes:
		return nil, fmt.Errorf("it is larger than the limit of %s for a profile", units.Bytes(maxProfileBytes))
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, errors.New("it is a damaged gzip file. Copy it again")
	}
	return data, err
}

func readProfile(content io.Reader) (*Recording, error) {
	data, err := readWhole(content)
	if err != nil {
		return nil, err
	}
	parsed, err := profile.ParseUncompressed(data)
	if err != nil || parsed.CheckValid() != nil {
		return nil, refusal(detect.Profile)
	}
	if goroutines := dump.FromProfile(parsed); goroutines != nil {
		return &Recording{Dumps: []*dump.Dump{goroutines}}, nil
	}
	one, err := profiles.FromProto(parsed)
	return &Recording{Profiles: []*profiles.Profile{one}}, err
}

// readText looks for dumps and for scheduler records at once, since a program's log may have both, anywhere.
func (r reader) readText(ctx context.Context, content *detect.Input) (*Recording, error) {
	text := bufio.NewReaderSize(content, 1<<16)
	if start, _ := text.Peek(text.Size()); profiles.IsText(start) {
		data, err := readWhole(text)
		if err != nil {
			return nil, err
		}
		one, err := profiles.FromText(data)
		return &Recording{Profiles: []*profiles.Profile{one}}, err
	}
	parser := dump.NewParser()
	recording, err := r.readLog(ctx, io.TeeReader(text, parser))
	dumps := parser.Finish()
	switch {
	case errors.Is(err, schedtrace.ErrNoRecords) && len(dumps) == 0:
		return nil, refusal(content.Format)
	case errors.Is(err, schedtrace.ErrNoRecords):
		return &Recording{Dumps: dumps}, nil
	case err != nil:
		return nil, err
	}
	recording.Dumps = dumps
	return recording, nil
}

// addDumps reads the dumps that were taken around a trace. One that is missing or unreadable is left out.
func (r *Recording) addDumps(paths []string) {
	if r.narrowed() { // they are of other moments than the window's
		return
	}
	for _, path := range paths {
		file, err := os.Open(path)
		if err != nil {
			continue
		}
		dumps, _ := dump.Read(file)
		r.Dumps = append(r.Dumps, dumps...)
		_ = file.Close()
	}
	if n := len(r.Dumps); n > 0 && r.Dumps[n-1].Grouped {
		r.Notes = append(r.Notes, fmt.Sprintf("A full dump of its %s would have paused the program for too long, "+
			"and was skipped. The goroutine profile that was taken in its place shows less of who waits for whom.",
			units.Plural(r.Dumps[n-1].Count(), "goroutine")))
	}
}
