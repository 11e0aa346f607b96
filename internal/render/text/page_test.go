package text

import (
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/figure"
)

func TestALineNeverEndsBetweenANumberAndItsUnit(t *testing.T) {
	for _, amount := range []string{
		figure.Seconds(340e-9), figure.Seconds(4.4e-6) + ",", "(" + figure.Seconds(0.04) + ").", figure.Seconds(1.37),
		figure.Bytes(852e6), figure.Measured(12500, "B/op"), figure.Of(1200, "P"),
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
