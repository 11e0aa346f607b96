package perfetto

import (
	"bufio"
	"encoding/json"
	"strconv"
	"time"
)

// process groups tracks.
type process uint32

const (
	// Perfetto takes the track whose ID is its process's for the main thread, and the main goroutine's is 1.
	goroutinesProcess process = iota + 1
	requestsProcess
	tasksProcess
	runtimeProcess process = 1 << 30
)

// track is a row of the timeline.
type track struct {
	process process
	id      uint64
}

// fields is part of a JSON object, with a comma before each field. A timeline has millions of records but few
// distinct names, so those are encoded once.
type fields string

func field(key, value string) fields {
	quoted, _ := json.Marshal(value) // a string always encodes
	return fields(`,"` + key + `":` + string(quoted))
}

func named(name string) fields { return field("name", name) }

// args wraps fields, of which there is at least one, as the details that Perfetto shows for a selection.
func args(inner fields) fields { return `,"args":{` + inner[1:] + "}" }

func number(key string, value uint64) fields {
	return fields(`,"` + key + `":` + strconv.FormatUint(value, 10))
}

// encoder writes the records of the Trace Event format, one on each line. A failure shows in close.
type encoder struct {
	out    *bufio.Writer
	size   int64
	offset time.Duration // added to each time
	record []byte
}

func (e *encoder) begin(phase byte, on track, at time.Duration) {
	lead := ",\n"
	if e.size == 0 {
		lead = `{"displayTimeUnit":"ns","traceEvents":[` + "\n"
	}
	r := append(e.record[:0], lead...)
	r = append(append(r, `{"ph":"`...), phase)
	r = strconv.AppendUint(append(r, `","pid":`...), uint64(on.process), 10)
	r = strconv.AppendUint(append(r, `,"tid":`...), on.id, 10)
	e.record = appendMicroseconds(append(r, `,"ts":`...), at+e.offset)
}

func (e *encoder) end(rest fields) {
	e.record = append(append(e.record, rest...), '}')
	_, _ = e.out.Write(e.record) // the writer remembers a failure
	e.size += int64(len(e.record))
}

func (e *encoder) write(phase byte, on track, at time.Duration, rest fields) {
	e.begin(phase, on, at)
	e.end(rest)
}

func (e *encoder) slice(on track, from, to time.Duration, rest fields) {
	e.begin('X', on, from)
	e.record = appendMicroseconds(append(e.record, `,"dur":`...), max(to-from, 0))
	e.end(rest)
}

// async writes one end of a span that may overlap others. The other end has the same id, which is the process's own.
func (e *encoder) async(phase byte, in process, at time.Duration, id uint64, rest fields) {
	e.begin(phase, track{process: in}, at)
	e.record = strconv.AppendUint(append(e.record, `,"id2":{"local":"`...), id, 10)
	e.record = append(e.record, `"}`...)
	e.end(rest)
}

// flow writes one end of an arrow. The other end has the same id.
func (e *encoder) flow(phase byte, on track, at time.Duration, id uint64, rest fields) {
	e.begin(phase, on, at)
	e.record = strconv.AppendUint(append(e.record, `,"id":`...), id, 10)
	e.end(rest)
}

func (e *encoder) nameProcess(p process, name string) {
	e.write('M', track{process: p}, 0, named("process_name")+args(named(name)))
}

func (e *encoder) nameTrack(t track, name string) {
	e.write('M', t, 0, `,"name":"thread_name"`+args(named(name)))
}

func (e *encoder) close() error {
	_, _ = e.out.WriteString("\n]}\n")
	return e.out.Flush()
}

// appendMicroseconds keeps every nanosecond.
func appendMicroseconds(to []byte, d time.Duration) []byte {
	to = strconv.AppendInt(to, int64(d/time.Microsecond), 10)
	nanos := d % time.Microsecond
	return append(to, '.', byte('0'+nanos/100), byte('0'+nanos/10%10), byte('0'+nanos%10))
}
