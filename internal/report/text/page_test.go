package text

import (
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/report/units"
)

func TestALineNeverEndsBetweenANumberAndItsUnit(t *testing.T) {
	for _, amount := range []string{
		units.Seconds(340e-9), units.Seconds(4.4e-6) + ",", "(" + units.Seconds(0.04) + ").", units.Seconds(1.37),
		units.Bytes(852e6), units.Measured(12500, "B/op"), units.Plural(1200, "P"),
	} {
		for length := 60; length <= columns; length++ {
			var p page
			text := strings.Repeat("x", length) + " " + amount + " for 2 senders"
			p.paragraph("", plain, text)
			got := p.text.String()
			if !strings.Contains(got, amount) || strings.Join(strings.Fields(got), " ") != text {
				t.Errorf("%q was wrapped as\n%s", amount, got)
			}
			for line := range strings.SplitSeq(got, "\n") {
				if styled(line).width() > columns {
					t.Errorf("%q is too long", line)
				}
			}
		}
	}
}
