// Package progress says what a long step is doing. A terminal gets one line
// that is redrawn and then erased; anything else gets a line for each step.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"github.com/schedscope/schedscope/internal/report/units"
)

const (
	redrawEvery = 100 * time.Millisecond
	barWidth    = 20
)

// Line is safe for concurrent use.
type Line struct {
	out     io.Writer
	columns int // zero if out is no terminal

	mu           sync.Mutex
	step, detail string
	since        time.Time
	redraw       *time.Timer
	drawn        bool
	midLine      bool // other output has left the cursor inside a line
}

// New reports progress to out.
func New(out io.Writer) *Line {
	l := &Line{out: out}
	if file, ok := out.(*os.File); ok && os.Getenv("TERM") != "dumb" {
		l.columns, _, _ = term.GetSize(int(file.Fd()))
	}
	return l
}

// Step ends any step before it and starts a new one, such as "Building server".
func (l *Line) Step(text string) {
	l.End()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.step, l.detail, l.since = units.Printable(text), "", time.Now()
	if l.columns == 0 {
		l.print(l.step + "\n")
		return
	}
	l.redraw = time.AfterFunc(redrawEvery, l.draw)
}

// Detail replaces the elapsed time that a terminal shows after the step.
func (l *Line) Detail(text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.detail = units.Printable(text)
}

// Share shows how much of the step is done, from 0 to 1, as a bar.
func (l *Line) Share(done float64) {
	l.Detail(fmt.Sprintf("▕%-*s▏ %s", barWidth, units.Bar(done, barWidth), units.Percent(min(done, 1))))
}

// End leaves the cursor at the start of an empty line.
func (l *Line) End() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.redraw != nil {
		l.redraw.Stop()
		l.redraw = nil
	}
	l.erase()
	if l.midLine {
		l.print("\n")
		l.midLine = false
	}
}

// Write passes on other output, such as the target's, without mixing it with the line.
// It never fails, since the target must not die of a closed pipe because nobody reads its output.
func (l *Line) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(p) > 0 {
		l.erase()
		l.midLine = p[len(p)-1] != '\n'
	}
	_, _ = l.out.Write(p)
	return len(p), nil
}

func (l *Line) draw() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.redraw == nil {
		return
	}
	l.redraw.Reset(redrawEvery)
	if l.midLine {
		return
	}
	detail := l.detail
	if detail == "" {
		detail = time.Since(l.since).Truncate(time.Second).String()
	}
	// The step gives way, since a line that wraps can't be erased.
	step := ansi.Truncate(l.step, max(l.columns-ansi.StringWidth(detail)-3, 0), "…")
	l.print("\r" + ansi.Truncate(step+"  "+detail, l.columns-1, "") + ansi.EraseLineRight)
	l.drawn = true
}

func (l *Line) erase() {
	if l.drawn {
		l.print("\r" + ansi.EraseLineRight)
		l.drawn = false
	}
}

// print ignores errors: the work goes on even if nobody reads about it.
func (l *Line) print(text string) { _, _ = io.WriteString(l.out, text) }
