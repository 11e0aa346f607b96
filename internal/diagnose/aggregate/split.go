package aggregate

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/schedscope/schedscope/internal/report/units"
)

// From Go 1.22 a trace is a series of batches, each marked with its generation.
const (
	eventBatch        = 1
	experimentalBatch = 49
	endOfGeneration   = 52 // from Go 1.26
	largestBatch      = 64 << 10
	longestHeader     = 2 + 4*binary.MaxVarintLen64
)

// piece is one generation's batches, which a reader of its own can decode.
type piece struct {
	batches [][]byte
	size    int64
}

// splitter cuts a trace, after its header, into generations.
type splitter struct {
	input *bufio.Reader
	// marked is set if generations end with a byte of their own.
	marked  bool
	largest int64
	last    uint64 // the generation before; zero at the start
}

// next returns io.EOF at a clean end, and errDamaged if the rest is no whole generation.
func (s *splitter) next() (piece, error) {
	var p piece
	var number uint64
	for {
		generation, length, err := s.peekBatch()
		switch {
		case p.size == 0 && err != nil:
			return piece{}, err
		case p.size > 0 && !s.marked && generation != number:
			// Whether a generation that the input ends in is whole is for its reader to find.
			s.last = number
			return p, nil
		case err != nil, p.size == 0 && (generation == 0 || s.last != 0 && generation != s.last+1):
			return piece{}, errDamaged
		case p.size == 0:
			number = generation
		case generation != number && generation != 0:
			return piece{}, errDamaged
		}
		batch := make([]byte, length)
		if _, err := io.ReadFull(s.input, batch); err != nil {
			return piece{}, errDamaged
		}
		p.batches, p.size = append(p.batches, batch), p.size+int64(length)
		if p.size > s.largest {
			return piece{}, fmt.Errorf("one generation of the trace, about a second of it, is over the limit of %s. Record it under less load", units.Bytes(float64(s.largest)))
		}
		if generation == 0 {
			s.last = number
			return p, nil
		}
	}
}

// peekBatch returns the next batch's generation and its length with its header. The generation
// is zero for the byte that ends one, and where the input breaks off before it says.
func (s *splitter) peekBatch() (generation uint64, length int, err error) {
	header, err := s.input.Peek(longestHeader)
	switch {
	case len(header) == 0 && errors.Is(err, io.EOF):
		return 0, 0, io.EOF
	case len(header) == 0:
		return 0, 0, errDamaged
	case header[0] == endOfGeneration && s.marked:
		return 0, 1, nil
	case header[0] == eventBatch:
		length = 1
	case header[0] == experimentalBatch && len(header) > 1:
		length = 2
	default:
		return 0, 0, errDamaged
	}
	var fields [4]uint64 // generation, thread, time, size
	for i := range fields {
		value, n := binary.Uvarint(header[length:])
		if n <= 0 {
			return fields[0], 0, errDamaged
		}
		fields[i], length = value, length+n
	}
	if fields[0] == 0 || fields[3] > largestBatch {
		return fields[0], 0, errDamaged
	}
	return fields[0], length + int(fields[3]), nil
}
