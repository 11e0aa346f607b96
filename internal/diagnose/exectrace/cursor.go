package exectrace

import "encoding/binary"

// cursorBuffer is the most that a thread's cursor holds of a batch.
const cursorBuffer = 32 << 10

// cursor walks the events of one thread in one generation.
type cursor struct {
	// The event that is next. Its time is not among the args.
	wireType byte
	time     int64
	args     [4]uint64

	// buffer[pos:end] is still to be parsed. At least maxEventSize more bytes follow, of no meaning.
	buffer   []byte
	pos, end int
	// refillAt is the position from which an event might not be whole in the buffer.
	refillAt int
	unread   span   // the rest of the current batch
	batches  []span // those after it
}

var errBadEvent = damaged("an event is malformed")

// advance parses the next event. It returns false at the end, and on an error, which it leaves in d.err.
func (d *decoder) advance(c *cursor) bool {
	if c.pos >= c.refillAt && !d.refill(c) {
		return false
	}
	// Masked indexes into an array need no bounds checks.
	const mask = maxEventSize - 1
	data := (*[maxEventSize]byte)(c.buffer[c.pos:])
	c.wireType = data[0]
	fields := uint(wireFields[data[0]])

	ticks, n := uint64(data[1]), uint(2)
	if ticks >= 0x80 {
		ticks, n = longUvarint(data, 1)
	}
	for i := uint(1); i < fields; i++ {
		value := uint64(data[n&mask])
		if value < 0x80 {
			n++
		} else if second := uint64(data[(n+1)&mask]); second < 0x80 {
			value = value&0x7f | second<<7
			n += 2
		} else if third := uint64(data[(n+2)&mask]); third < 0x80 {
			value = value&0x7f | second&0x7f<<7 | third<<14
			n += 3
		} else {
			value, n = longUvarint(data, n)
		}
		c.args[(i-1)&3] = value
	}
	c.pos += int(n)
	delta := d.nanos(ticks)
	c.time += delta
	if fields == 0 || c.pos > c.end || uint64(c.time|delta) >= maxTime {
		d.fail(errBadEvent)
		return false
	}
	return true
}

// longUvarint returns the varint at data[at:] and the index after it, which is past any buffer if it is malformed.
func longUvarint(data *[maxEventSize]byte, at uint) (value uint64, next uint) {
	value, size := binary.Uvarint(data[at&(maxEventSize-1):])
	if size <= 0 {
		return 0, at + maxBatchSize
	}
	return value, at + uint(size)
}

// refill reads more of the current batch, or starts the next.
func (d *decoder) refill(c *cursor) bool {
	if c.unread.size == 0 {
		if len(c.batches) == 0 {
			return false
		}
		c.unread, c.batches = c.batches[0], c.batches[1:]
		if c.time = d.nanos(c.unread.ticks); uint64(c.time) >= maxTime {
			d.fail(errBadEvent)
			return false
		}
	}
	rest := c.buffer[c.pos:c.end]
	size := min(c.unread.size, cursorBuffer-len(rest))
	if need := len(rest) + size + maxEventSize; len(c.buffer) < need {
		c.buffer = make([]byte, need)
	}
	c.pos, c.end = 0, copy(c.buffer, rest)+size
	d.fail(readAt(d.input, c.buffer[len(rest):c.end], c.unread.offset))
	d.out.decoded += int64(size)
	c.unread.offset += int64(size)
	c.unread.size -= size
	if c.refillAt = c.end; c.unread.size > 0 {
		c.refillAt -= maxEventSize
	}
	return d.err == nil
}
