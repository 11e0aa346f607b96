package cpuset

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	"pgregory.net/rapid"

	_ "github.com/schedscope/schedscope/internal/repotest/seeded"
)

func TestParse(t *testing.T) {
	set, err := Parse("8, 0-2,1")
	if err != nil || !slices.Equal(set, Set{0, 1, 2, 8}) || set.String() != "0-2,8" {
		t.Errorf("got %v, %v", set, err)
	}
	for _, bad := range []string{"", "a", "3-1", "-1", "1-", "0,,1", "0-99999999999", "0--1"} {
		if set, err := Parse(bad); err == nil {
			t.Errorf("Parse(%q) = %v, want an error", bad, set)
		}
	}
}

func TestSetsReadBackAsWritten(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Set(rapid.SliceOfNDistinct(rapid.IntRange(0, 40), 1, 30, rapid.ID).Draw(t, "cpus"))
		slices.Sort(want)
		if got, err := Parse(want.String()); err != nil || !slices.Equal(got, want) {
			t.Fatalf("%q reads as %v, %v", want, got, err)
		}
	})
}

func TestNodes(t *testing.T) {
	sysfs := fstest.MapFS{"devices/system/node/online": {Data: []byte("0-2,10\n")}}
	for node, list := range map[int]string{0: "0-3,16-19\n", 1: "\n", 2: "4-7\n", 3: "32-39\n", 10: "8-15\n"} {
		sysfs[fmt.Sprintf("devices/system/node/node%d/cpulist", node)] = &fstest.MapFile{Data: []byte(list)}
	}
	allowed, _ := Parse("1-17")
	nodes, err := Nodes(sysfs, allowed)
	if got, want := fmt.Sprint(nodes), "[1-3,16-17 4-7 8-15]"; err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
	if _, err := Nodes(fstest.MapFS{}, allowed); err == nil {
		t.Error("a tree with no nodes gave no error")
	}
}
