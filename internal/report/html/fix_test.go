package html

import (
	"bytes"
	"testing"

	"github.com/schedscope/schedscope/internal/report/reporttest"
)

func TestAFixShowsItsStringsAsText(t *testing.T) {
	page := rendered(t, Fix, reporttest.Fix(hostile))
	if bytes.Contains(page, []byte("<img")) || bytes.Count(page, []byte("&lt;img")) < 20 {
		t.Errorf("got\n%s", page)
	}
}
