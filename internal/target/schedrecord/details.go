package schedrecord

import "bytes"

// The statuses of goroutines that are kept only for reuse. From Go 1.26, the spares for calls from C have the second.
const (
	statusDead      = 6
	statusDeadExtra = 11
)

// Details sum up the lines that scheddetail=1 adds after a head, first for each P and then for each goroutine.
type Details struct {
	Procs, Queued, Goroutines int
	// Reversed is set if a goroutine's line came before the first P's.
	Reversed bool
}

// Add counts the P and G lines in text.
func (d *Details) Add(text []byte) {
	for {
		before, after, found := bytes.Cut(text, []byte(detailMarker))
		if !found {
			return
		}
		text = after
		status, rest, ok := cutNumber(after, maxValueDigits)
		switch kind := kindOfID(before); {
		case !ok:
		case kind == 'G' && hasPrefix(rest, "(") && status != statusDead && status != statusDeadExtra:
			d.Goroutines++
		case kind == 'P' && hasPrefix(rest, " "):
			d.addProc(rest)
		}
	}
}

// Merge adds the details of later lines.
func (d *Details) Merge(later Details) {
	if d.Procs == 0 && later.Procs > 0 {
		d.Reversed = d.Goroutines > 0 || later.Reversed
	}
	d.Procs += later.Procs
	d.Queued += later.Queued
	d.Goroutines += later.Goroutines
}

// kindOfID returns the letter of the word that ends text, as in P3 or G17, or zero.
func kindOfID(text []byte) byte {
	letter := len(text) - 1
	for letter >= 0 && isDigit(text[letter]) {
		letter--
	}
	if letter < 0 || letter == len(text)-1 || letter > 0 && isWordByte(text[letter-1]) {
		return 0
	}
	return text[letter]
}

func (d *Details) addProc(fields []byte) {
	fields, _, _ = bytes.Cut(fields, []byte(detailMarker))
	_, value, _ := bytes.Cut(fields, []byte("runqsize="))
	queued, rest, ok := cutNumber(value, maxValueDigits)
	if rest = skip(rest, isSpace); !ok || len(rest) > 0 && !hasPrefix(rest, "gfreecnt=") {
		return
	}
	d.Merge(Details{Procs: 1, Queued: int(queued)})
}
