package printed

import (
	"io"
	"regexp"
	"slices"
	"strings"
)

// Periodic is a message that the program prints by the clock, as a report of progress is. How many there are, and
// what they say, depends on its speed.
type Periodic struct {
	// Pattern matches the whole of one message.
	Pattern *regexp.Regexp
	// KeepLast is set if the program also prints it once, as its result.
	KeepLast bool
}

// LeaveOut takes messages out of the comparison, from every run of the original that is or will be added.
// One that the original has not printed stays in, since it may be a warning.
func (r *Reference) LeaveOut(messages []Periodic) {
	originals := r.runs
	r.runs = nil
	r.periodic = slices.DeleteFunc(slices.Clone(messages), func(message Periodic) bool {
		return !slices.ContainsFunc(originals, func(o *run) bool {
			return message.Pattern.MatchString(strings.Join(o.kept(), ""))
		})
	})
	for _, original := range originals {
		r.Add(original.Stream)
	}
}

// without removes messages from a stream, and counts them. It leaves alone one that was not kept in full,
// whose checksums can't be made again.
func (s *Stream) without(messages []Periodic) (rest *Stream, removed int) {
	lines := s.kept()
	isCut := func(line string) bool { return len(line) == mostLineBytes }
	if len(messages) == 0 || !s.whole() || slices.ContainsFunc(lines, isCut) {
		return s, 0
	}
	text := strings.Join(lines, "")
	for _, message := range messages {
		matches := message.Pattern.FindAllStringIndex(text, -1)
		if message.KeepLast && len(matches) > 0 {
			matches = matches[:len(matches)-1]
		}
		var others strings.Builder
		from := 0
		for _, match := range matches {
			others.WriteString(text[from:match[0]])
			from = match[1]
		}
		text = others.String() + text[from:]
		removed += len(matches)
	}
	rest = new(Stream)
	_, _ = io.WriteString(rest, text)
	return rest, removed
}
