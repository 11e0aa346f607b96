package markdown

import (
	"strings"
	"testing"

	"github.com/schedscope/schedscope/internal/report/reporttest"
)

func TestAPatchCannotCloseItsFence(t *testing.T) {
	var out strings.Builder
	if err := Fix(&out, reporttest.Fix("```` <b>")); err != nil {
		t.Fatal(err)
	}
	const fence = "```````"
	if text := out.String(); !strings.Contains(text, fence+"diff\n") || !strings.Contains(text, "+\t```` <b>\n"+fence+"\n") {
		t.Errorf("got\n%s", text)
	}
}
