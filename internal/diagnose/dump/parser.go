package dump

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/callstack"
	"github.com/schedscope/schedscope/internal/report/units"
)

// The limits keep a file that is no dump from taking all memory.
const (
	maxLine       = 1 << 30
	maxGoroutines = 10_000_000
	// maxFrames is far above the 100 that the runtime prints, and the 1024 that a profile can hold.
	maxFrames = 4096
)

// ErrNone is returned for text with no goroutine in it.
var ErrNone = errors.New("it has no goroutines")

// Read returns the dumps in a text, which has several if it is a log.
func Read(r io.Reader) ([]*Dump, error) {
	parser := NewParser()
	_, err := io.Copy(parser, r)
	if err != nil && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	dumps := parser.Finish()
	if len(dumps) == 0 {
		return nil, ErrNone
	}
	if err != nil {
		dumps[len(dumps)-1].Cut = true
	}
	return dumps, nil
}

// pending says what the next file and line belong to.
type pending uint8

const (
	nothing pending = iota
	call
	creator
)

// Parser finds dumps in the text that is written to it.
type Parser struct {
	dumps  []*Dump
	ids    map[int64]int // where each goroutine of the last dump is in it
	count  int
	reason string // since the last goroutine
	// repeating is set once GOTRACEBACK=crash prints goroutines again, from the threads that they run on.
	repeating bool
	inProfile bool
	profile   profileText

	// The goroutine being read, if open.
	open     bool
	current  Goroutine
	prefix   prefix
	frames   []uint32
	words    []uint64
	creator  uint32
	elided   bool
	pending  pending
	function []byte
	word     uint64

	partial, split, key []byte // an unfinished line, Docker's unfinished line, and scratch space

	statuses map[string]status
	frameIDs map[string]uint32
	byID     []callstack.Frame
	traces   map[string]*Trace
}

// NewParser returns a Parser that has read nothing.
func NewParser() *Parser {
	return &Parser{
		statuses: map[string]status{}, frameIDs: map[string]uint32{}, traces: map[string]*Trace{},
		byID: []callstack.Frame{{}},
	}
}

// Write fails only at a limit.
func (p *Parser) Write(data []byte) (int, error) {
	end := bytes.LastIndexByte(data, '\n') + 1
	if end > 0 {
		first := bytes.IndexByte(data, '\n') + 1
		p.text(append(p.partial, data[:first]...), 0)
		p.text(data[first:end], 0)
		p.partial = p.partial[:0]
	}
	p.partial = append(p.partial, data[end:]...)
	switch {
	case len(p.partial)+len(p.split) > maxLine:
		return 0, fmt.Errorf("it has a line of more than %s. Save the dump by itself", units.Bytes(maxLine))
	case p.count > maxGoroutines:
		return 0, fmt.Errorf("it lists more than %s goroutines. Take the dump with debug=1, which groups them",
			units.Count(maxGoroutines))
	}
	return len(data), nil
}

// Finish returns the dumps that were written.
func (p *Parser) Finish() []*Dump {
	p.text(p.partial, 0)
	p.flushSplit(1)
	// Every goroutine but the first ends with its creator.
	unfinished := p.open && (p.pending != nothing || !p.elided && p.lacksCreator())
	if unfinished {
		p.last().Cut, p.pending = true, nothing
	}
	p.closeGoroutine()
	p.closeProfile()
	return p.dumps
}

func (p *Parser) lacksCreator() bool {
	if p.current.ID <= 1 || len(p.frames) == 0 {
		return p.current.ID > 0 && len(p.frames) == 0
	}
	return !p.byID[p.frames[len(p.frames)-1]].Is("runtime.", "main.main")
}

func (p *Parser) last() *Dump { return p.dumps[len(p.dumps)-1] }

func (p *Parser) text(text []byte, depth int) {
	for line := range bytes.Lines(text) {
		line = clean(line[:len(bytes.TrimRight(line, " \t\r\n"))])
		switch {
		case len(line) == 0:
		case bytes.IndexByte(line, '\n') >= 0 && depth < deepestWrapping:
			p.text(line, depth+1)
		default:
			p.line(line, depth)
		}
	}
}

func (p *Parser) line(line []byte, depth int) {
	if p.unwrap(line, depth) {
		return
	}
	if h, ok := parseHeader(line); ok {
		p.openGoroutine(h)
		return
	}
	if p.open && p.traceLine(line) || p.profileLine(line) {
		return
	}
	if reason := reasonIn(line); reason != nil && p.reason == "" {
		p.reason = string(reason[:min(len(reason), maxReason)])
	}
	if bytes.HasSuffix(line, []byte("-----")) && len(p.dumps) > 0 && p.last().Reason != "" {
		p.repeating = true
	}
}

const maxReason = 200

// traceLine reports whether the line is a part of the open goroutine.
func (p *Parser) traceLine(line []byte) bool {
	if function, word, ok := parseCall(line); ok {
		p.expect(call, p.prefix.function(function))
		p.word = word
		return true
	}
	if file, number, ok := parsePosition(line); ok {
		p.position(p.prefix.strip(file), number)
		return true
	}
	if function, parent, ok := parseCreator(line); ok {
		p.expect(creator, function)
		p.current.Parent = parent
		return true
	}
	switch {
	case bytes.HasSuffix(line, []byte("frames elided...")), bytes.HasSuffix(line, []byte("stack unavailable")):
		p.elided = true
	case bytes.HasSuffix(line, []byte("non-Go function")):
		p.pending = nothing
	case bytes.Contains(line, []byte("[originating from goroutine")), bytes.HasSuffix(line, []byte("runtime stack:")):
		p.closeGoroutine()
	default:
		return false
	}
	return true
}

func (p *Parser) expect(what pending, function []byte) {
	if p.pending != nothing {
		p.last().Damaged++
	}
	p.pending, p.function = what, append(p.function[:0], function...)
}

func (p *Parser) position(file []byte, line int) {
	what := p.pending
	p.pending = nothing
	switch {
	case what == nothing:
		p.last().Damaged++
	case what == creator:
		p.creator = p.frameID(p.function, file, line)
		p.closeGoroutine()
	case len(p.frames) == maxFrames:
		p.elided = true
	default:
		p.frames = append(p.frames, p.frameID(p.function, file, line))
		p.words = append(p.words, p.word)
	}
}

func (p *Parser) frameID(function, file []byte, line int) uint32 {
	p.key = append(append(append(p.key[:0], function...), '\n'), file...)
	p.key = binary.LittleEndian.AppendUint64(p.key, uint64(line))
	id, known := p.frameIDs[string(p.key)]
	if !known {
		id = uint32(len(p.byID))
		p.frameIDs[string(p.key)] = id
		p.byID = append(p.byID, callstack.Frame{Function: string(function), File: string(file), Line: line})
	}
	return id
}

func (p *Parser) openGoroutine(h header) {
	p.closeGoroutine()
	p.closeProfile()
	_, repeated := p.ids[h.id]
	switch {
	case p.ids == nil, p.reason != "" && !p.repeating && h.id != 0 && repeated:
		p.startDump()
	case p.reason != "" && !p.repeating && p.last().Reason == "":
		p.startDump()
	case repeated && h.id != 0 && (!p.repeating || h.id == 1 && !bytes.HasPrefix(h.status, []byte(Running))):
		p.startDumpFromRunning()
	}
	if p.last().Reason == "" {
		p.last().Reason = p.reason
	}
	s, known := p.statuses[string(h.status)]
	if !known {
		s = parseStatus(string(h.status))
		p.statuses[string(h.status)] = s
	}
	p.open, p.prefix, p.reason = true, prefixOf(h.prefix), ""
	p.current = Goroutine{ID: h.id, Count: 1, State: s.state, Minutes: s.minutes, Leaked: s.leaked}
}

func (p *Parser) startDump() {
	p.dumps, p.ids, p.repeating = append(p.dumps, &Dump{}), map[int64]int{}, false
}

// startDumpFromRunning starts a dump that an ID's second use has revealed.
// The goroutine that prints a dump comes first in it, and may have been read already.
func (p *Parser) startDumpFromRunning() {
	before := p.last()
	p.startDump()
	last := len(before.Goroutines) - 1
	if last > 0 && before.Goroutines[last].State == Running {
		p.add(before.Goroutines[last])
		before.Goroutines = before.Goroutines[:last]
	}
}

func (p *Parser) closeGoroutine() {
	if !p.open {
		return
	}
	if p.pending != nothing {
		p.last().Damaged++
	}
	p.current.Words = slices.Clone(p.words)
	p.current.Trace = p.takeTrace()
	p.add(p.current)
	p.open, p.pending, p.words = false, nothing, p.words[:0]
}

func (p *Parser) add(g Goroutine) {
	d := p.last()
	if at, repeated := p.ids[g.ID]; repeated && g.ID != 0 {
		d.Goroutines[at] = g
		return
	}
	p.ids[g.ID] = len(d.Goroutines)
	d.Goroutines = append(d.Goroutines, g)
	p.count++
}

// takeTrace returns the one Trace for the frames read so far, and forgets them.
func (p *Parser) takeTrace() *Trace {
	p.key = binary.LittleEndian.AppendUint32(p.key[:0], p.creator)
	for _, id := range p.frames {
		p.key = binary.LittleEndian.AppendUint32(p.key, id)
	}
	if p.elided {
		p.key = append(p.key, 0)
	}
	trace := p.traces[string(p.key)]
	if trace == nil {
		trace = &Trace{Creator: p.byID[p.creator], Elided: p.elided}
		for _, id := range p.frames {
			trace.Stack = append(trace.Stack, p.byID[id])
		}
		p.traces[string(p.key)] = trace
	}
	p.frames, p.creator, p.elided = p.frames[:0], 0, false
	return trace
}
