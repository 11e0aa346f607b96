package table

import (
	"regexp"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/report"
)

// Worth is what fixing a finding would save, or else what the finding costs.
func Worth(f report.Finding) string {
	if f.Gain != nil {
		return Saving(*f.Gain)
	}
	return f.Cost.String()
}

// HasGain reports whether any of the findings has an estimated gain.
func HasGain(findings []report.Finding) bool {
	return slices.ContainsFunc(findings, func(f report.Finding) bool { return f.Gain != nil })
}

var sentence = regexp.MustCompile(`\S.*?(?:\.\s|$)`)

// Fix is a finding's advice, without the sentences that offer a setting which has since measured worse.
func Fix(f report.Finding) string {
	if f.Verified == nil || f.Verified.Verdict != report.Worse {
		return f.Fix
	}
	kept := slices.DeleteFunc(sentence.FindAllString(f.Fix, -1), func(text string) bool {
		for name, value := range f.Verified.Setting {
			if strings.Contains(text, name+"="+value) {
				return true
			}
		}
		return false
	})
	advice := strings.TrimSpace(strings.Join(kept, ""))
	return strings.TrimSpace(advice + " Don't set " + f.Verified.Setting.String() + ": it measured worse.")
}

// OffChain returns the related lines that a finding's chain does not show.
func OffChain(f report.Finding) []report.Related {
	return slices.DeleteFunc(slices.Clone(f.Related), func(r report.Related) bool {
		return slices.ContainsFunc(f.Chain, func(link report.Link) bool { return link.Location == r.Location })
	})
}

// Observations is a finding's evidence. It starts with the cost if a gain has taken that one's place in the heading.
func Observations(f report.Finding) []string {
	if f.Gain == nil || f.Cost.Value == 0 {
		return f.Evidence
	}
	return append([]string{"It costs " + f.Cost.String() + "."}, f.Evidence...)
}
