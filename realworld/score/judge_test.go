package main

import "testing"

func TestHit(t *testing.T) {
	c := &testCase{Module: "example.com/lib", Changed: []string{"(*Pool).Get", "wire.read"}}
	at := func(severity, kind, function string) finding {
		return finding{Severity: severity, Kind: kind, Location: location{Function: function}}
	}
	right := at("high", "spin", "example.com/lib.(*Pool).Get")
	elsewhere := at("high", "spin", "main.main")
	related, chained := elsewhere, elsewhere
	related.Related = []location{{Function: "example.com/lib/wire.read"}}
	chained.Chain = []location{{Function: "example.com/lib.(*Pool).Get.func1"}}

	for _, test := range []struct {
		name          string
		before, after []finding
		want          bool
	}{
		{"at the location", []finding{right}, nil, true},
		{"at a related line", []finding{related}, nil, true},
		{"in a closure on the chain", []finding{chained}, nil, true},
		{"another kind in the new version", []finding{right}, []finding{at("high", "leak", right.Location.Function)}, true},
		{"no finding", nil, nil, false},
		{"only at the caller", []finding{elsewhere}, nil, false},
		{"a longer name", []finding{at("high", "spin", "example.com/lib.(*Pool).GetAll")}, nil, false},
		{"second", []finding{elsewhere, right}, nil, false},
		{"low", []finding{at("low", "spin", right.Location.Function)}, nil, false},
		{"not gone", []finding{right}, []finding{elsewhere, right}, false},
	} {
		if got := c.hit(diagnosis{Findings: test.before}, diagnosis{Findings: test.after}); got != test.want {
			t.Errorf("%s: hit = %t, want %t", test.name, got, test.want)
		}
	}
}
