package printed

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// word is a run of letters and digits, or a number such as -1.5e3 or 12:30:01.
type word struct {
	text string
	// isTiming marks a duration, a speed or the metric. Those are meant to change.
	isTiming bool
}

type line struct {
	text  string
	words []word
}

const timeUnits = `(?:[nuµμm]?s|secs?|seconds?|millis\w*|msecs?)`

var (
	wordPattern = regexp.MustCompile(`(?:\B-)?\pN+(?:[.:,]\pN+|[hm]\pN+)+[\pL\pN]*|(?:\B-\pN)?[\pL\pN_]+|\B-\pN`)
	groupedOnly = regexp.MustCompile(`^-?\d{1,3}(,\d{3})+(\.\d+)?\pL*$`)
	duration    = regexp.MustCompile(`^(\d+[hm])*[\d.]+[nuµμm]?s$`)
	unit        = regexp.MustCompile(`^` + timeUnits + `$`)
	// unitFollows leaves out a unit that labels the next number, as in "rows=5 ms=7".
	unitFollows = regexp.MustCompile(`^\s*(?:` + timeUnits + `|\pL*\s?(?:/|per )s(?:ec|econd)?|[qrt]ps)(?:$|[^\pL\pN_=:])`)
	timeLabel   = regexp.MustCompile(`^(?:` + timeUnits + `|nanos|micros|elapsed|took|wall|cpu|time|` +
		`duration|latency|throughput|[qrt]ps|p\d\d+)$`)
	labelPart = regexp.MustCompile(`\p{Lu}*[\p{Ll}\pN]*`)
)

func parseLine(text string, metric *regexp.Regexp) line {
	parsed := line{text: strings.TrimRight(text, "\r\n")}
	var measured [][]int
	if metric != nil {
		measured = metric.FindAllStringIndex(parsed.text, -1)
	}
	label := ""
	for _, at := range wordSpans(parsed.text) {
		w := word{text: parsed.text[at[0]:at[1]]}
		inMetric := slices.ContainsFunc(measured, func(match []int) bool { return match[0] < at[1] && at[0] < match[1] })
		if isNumber(w.text) {
			w.isTiming = inMetric || duration.MatchString(w.text) || unitFollows.MatchString(parsed.text[at[1]:]) ||
				namesTime(label)
			label = ""
		} else {
			w.isTiming = len(parsed.words) > 0 && parsed.words[len(parsed.words)-1].isTiming && unit.MatchString(w.text)
			if label = w.text; w.isTiming {
				label = ""
			}
		}
		parsed.words = append(parsed.words, w)
	}
	return parsed
}

// wordSpans splits numbers at commas, unless those group thousands.
func wordSpans(text string) (spans [][2]int) {
	for _, at := range wordPattern.FindAllStringIndex(text, -1) {
		whole := text[at[0]:at[1]]
		if !strings.Contains(whole, ",") || groupedOnly.MatchString(whole) && unitFollows.MatchString(text[at[1]:]) {
			spans = append(spans, [2]int{at[0], at[1]})
			continue
		}
		start := at[0]
		for part := range strings.SplitSeq(text[at[0]:at[1]], ",") {
			spans = append(spans, [2]int{start, start + len(part)})
			start += len(part) + 1
		}
	}
	return spans
}

func isNumber(text string) bool {
	digits := strings.TrimPrefix(text, "-")
	return digits != "" && '0' <= digits[0] && digits[0] <= '9'
}

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// namesTime reports whether a label such as wall_ms or totalTime ends in a word for time. That of "timeouts" does not.
func namesTime(label string) bool {
	parts := slices.DeleteFunc(labelPart.FindAllString(label, -1), func(part string) bool { return part == "" })
	return len(parts) > 0 && timeLabel.MatchString(strings.ToLower(parts[len(parts)-1]))
}
