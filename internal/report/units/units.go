// Package units words numbers and names, the same way in every report.
package units

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/dustin/go-humanize"
)

// Count groups thousands: "150,000".
func Count[N int | int64](n N) string { return humanize.Comma(int64(n)) }

// Plural counts a noun that takes an s: "1 thread", "3 threads".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Count(n) + " " + noun
}

// About keeps two significant digits, which is all that a traced rate supports: "160,000", "4.4".
func About(x float64) string { return humanize.Commaf(significant(x, 2)) }

// Percent words a share from 0 to 1.
func Percent(share float64) string {
	if share > 0 && share < 0.005 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// Duration keeps three significant digits from a second up, and two below: "1.37 s", "4.4 µs".
func Duration(d time.Duration) string {
	ns := significant(float64(d), 2)
	switch size := math.Abs(ns); {
	case size >= 1e9:
		return humanize.Commaf(significant(d.Seconds(), 3)) + " s"
	case size >= 1e6:
		return About(ns/1e6) + " ms"
	case size >= 1e3:
		return About(ns/1e3) + " µs"
	}
	return About(ns) + " ns"
}

// Seconds is Duration for a figure from a document.
func Seconds(s float64) string { return Duration(time.Duration(s * float64(time.Second))) }

// Bytes uses decimal units: "852 MB".
func Bytes(n float64) string { return humanize.Bytes(uint64(n)) }

// Bar draws a share from 0 to 1 in at most width cells.
func Bar(share float64, width int) string {
	eighths := int(math.Round(min(max(share, 0), 1) * float64(width) * 8))
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}

// majorVersion ends a module's path, and is not its package's name.
var majorVersion = regexp.MustCompile(`/v([2-9]|[1-9]\d+)\.`)

// Function shortens a linker's symbol to what a person would write: "store.(*DB).Put".
func Function(symbol string) string {
	symbol = majorVersion.ReplaceAllString(strings.ReplaceAll(symbol, "[...]", ""), ".")
	return strings.ReplaceAll(symbol[strings.LastIndexByte(symbol, '/')+1:], "%2e", ".")
}

// word is a run of text with no space, or a number with a unit that this package writes after one.
var word = regexp.MustCompile(`\S*\d (?:[nµm]?s|[kMGT]?B|Ps?)[,.;:)]*(?: |$)|\S+`)

// Words splits a line of text where it may be broken, which is not between a number and its unit.
func Words(text string) []string {
	words := word.FindAllString(text, -1)
	for i := range words {
		words[i] = strings.TrimSpace(words[i])
	}
	return words
}

// KeepEnd shortens a name or a path from the left, to a width in a terminal's cells.
func KeepEnd(text string, width int) string {
	if over := ansi.StringWidth(text) - width; over > 0 {
		return ansi.TruncateLeft(text, over+1, "…")
	}
	return text
}

// Printable makes one line of text that is not ours safe for a terminal.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case unicode.IsControl(r), unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func significant(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return rounded
}
