package text

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/schedscope/schedscope/internal/report"
)

func TestOnlyAChainHasArrows(t *testing.T) {
	for kind, want := range map[string]string{
		"serial-stage": "   Chain    main.a waits\n            → main.b waits\n",
		"deadlock":     "   Stuck    main.a waits\n            main.b waits\n",
	} {
		var p page
		p.finding(1, report.Finding{Kind: kind, Chain: []report.Link{
			{Location: report.Location{Function: "main.a"}, Does: "waits"},
			{Location: report.Location{Function: "main.b"}, Does: "waits"},
		}})
		if got := ansi.Strip(p.text.String()); !strings.Contains(got, want) {
			t.Errorf("%q is not in:\n%s", want, got)
		}
	}
}
