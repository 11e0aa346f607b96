package rules

import (
	"go/parser"
	"strings"
	"testing"
	"time"

	"github.com/schedscope/schedscope/internal/report"
)

func TestAShortRunDecidesNothing(t *testing.T) {
	d := newProgram(t, poolCode).run(2, poolOf(5, func(g *goroutine) { g.Call("@hold", 100*us) }))
	if out := d.Outcome; out.Conclusive || len(out.Fine) > 0 || d.rankOf("pool-limit") != report.Low.Rank() {
		t.Errorf("%+v", out)
	}
	mentions(t, strings.Join(d.Outcome.Notes, " "), "too short")
}

func TestWhereMainOnlyWaitsTheWorkersAreJudged(t *testing.T) {
	d := newProgram(t, lockCode).run(4, func(main *goroutine) {
		main.Spawn("@worker", "@go", locking(4, 100*us, 5*ms))
		main.Sleep("@join", time.Second)
	})
	if d.first("lock-contention", "inside"); d.Time.Subject != report.WorkersSubject {
		t.Errorf("the subject is %s", d.Time.Subject)
	}
}

func TestAFindingSaysWhenItHappened(t *testing.T) {
	when := newProgram(t, poolCode).run(2, func(main *goroutine) {
		main.Compute("@go", time.Second)
		poolOf(5, query)(main)
	}).first("pool-limit", "make").When
	for i, waiting := range when.Values {
		if at := when.Seconds[i]; at < 0.9 && waiting != 0 || at > 1.1 && at < 2.4 && waiting != 35 {
			t.Fatalf("%v wait at %v s", waiting, at)
		}
	}
}

func TestEveryKindsExamplesAreGo(t *testing.T) {
	for _, kind := range Kinds() {
		for _, code := range []string{kind.Before, kind.After} {
			if _, err := parser.ParseExpr("func() {\n" + code + "\n}"); err != nil {
				t.Errorf("%s: %v", kind.Name, err)
			}
		}
	}
}
