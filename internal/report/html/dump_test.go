package html

import (
	"bytes"
	"testing"

	"github.com/schedscope/schedscope/internal/report"
)

// dumpPage has a cycle of two groups, a victim and an idle pool.
func dumpPage(t *testing.T, name string) []byte {
	t.Helper()
	at := report.Location{File: name, Line: 7, Function: name, Source: name}
	group := func(id int, role report.Role, count, waitsFor int, caller string) report.StackGroup {
		g := report.StackGroup{
			ID: id, Role: role, Count: count, Does: name, Location: at, Endpoint: name, Holds: []string{name},
			Stack: []report.Location{at, {Function: caller}}, CreatedBy: at, Goroutines: []int64{1},
		}
		if waitsFor > 0 {
			g.WaitsFor = []report.Wait{{Group: waitsFor, Basis: report.FromSource}}
		}
		return g
	}
	d := &report.Diagnosis{Health: report.Inconclusive, Dump: &report.Dump{Dumps: 1, Reason: name, Groups: []report.StackGroup{
		group(1, report.RootRole, 1, 2, "main.post"), group(2, report.RootRole, 1, 1, "main.reconcile"),
		group(3, report.VictimRole, 24, 1, "main.balance"), group(4, report.IdleRole, 16, 0, "main.worker"),
	}}}
	var page bytes.Buffer
	if err := Diagnosis(&page, d); err != nil {
		t.Fatal(err)
	}
	return page.Bytes()
}

func TestTheWaitGraphLeavesOutTheIdle(t *testing.T) {
	page := dumpPage(t, "name")
	for part, want := range map[string]int{`class="node `: 3, `class="edge `: 3, `<details id="stack-`: 4} {
		if got := bytes.Count(page, []byte(part)); got != want {
			t.Errorf("%d of %s, want %d", got, part, want)
		}
	}
	if got, want := bytes.Count(dumpPage(t, hostile), []byte("<")), bytes.Count(page, []byte("<")); got != want {
		t.Errorf("hostile names make %d tags of %d", got, want)
	}
}
