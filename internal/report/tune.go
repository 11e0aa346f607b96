package report

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// TuneDocument is Header.Document in a Tune.
const TuneDocument = "tune"

// Tune is what a sweep of settings showed.
type Tune struct {
	Header
	Target string `json:"target"`
	// Recommended is null for "keep the default".
	Recommended Setting `json:"recommended"`
	Summary     string  `json:"summary"`
	// Score is what the variants are judged by.
	Score    Quantity  `json:"score"`
	Variants []Variant `json:"variants"`
	Method   Method    `json:"method"`
	// Confirmation holds the confirmation runs of the most promising setting, if there was one.
	Confirmation *SettingResult `json:"confirmation,omitempty"`
	Notes        []string       `json:"notes"`
}

// Variant is one setting in a sweep.
type Variant struct {
	Name    string  `json:"name"`
	Setting Setting `json:"setting"`
	Default bool    `json:"default,omitempty"`
	// GOMAXPROCS is what the program ran with, whether or not the setting names it.
	GOMAXPROCS int `json:"gomaxprocs,omitempty"`
	Measure
	Secondary []NamedMeasure `json:"beside"`
}

// Measure is a variant's sample and, for all but the default, how it compares with the default's.
type Measure struct {
	Sample Sample `json:"sample"`
	*Judgement
}

// NamedMeasure is a Measure of something other than the score.
type NamedMeasure struct {
	Quantity
	Measure
}

// Setting is environment variables, and under the key CPUs a set of CPUs to run on.
type Setting map[string]string

// CPUs is the one key of a Setting that is not an environment variable.
const CPUs = "cpus"

var needsNoQuotes = regexp.MustCompile(`^[\w.,=:/+@%-]*$`)

// String is what to put before a command in a shell, as in "GOGC=400 taskset -c 0-3".
func (s Setting) String() string {
	var words []string
	for _, key := range slices.Sorted(maps.Keys(s)) {
		value := s[key]
		if !needsNoQuotes.MatchString(value) {
			value = "'" + strings.ReplaceAll(value, "'", `'\''`) + "'"
		}
		if key != CPUs {
			words = append(words, key+"="+value)
		}
	}
	if set, ok := s[CPUs]; ok {
		words = append(words, "taskset -c "+set)
	}
	return strings.Join(words, " ")
}
