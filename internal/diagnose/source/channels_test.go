package source

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

func TestChannelOps(t *testing.T) {
	for code, want := range map[string][]ChannelOp{
		"p.slots <- x // here":                     {{Channel: "slots", Send: true}},
		"v := <-queues[n] // here":                 {{Channel: "queues", Used: true}},
		"for job := range jobs { // here\n<-a\n}":  {{Channel: "jobs", Used: true}},
		"reply := make(chan int)\n<-reply // here": {{Channel: "reply", Local: true}},
		"select { // here\ncase m := <-in:\nout <- m\ncase <-ctx.Done():\ncase <-t.C:\ndefault:\n}": {
			{Channel: "in", Used: true}, {Channel: "Done"}, {Channel: "C"},
		},
		"x++ // here": nil,
	} {
		tree, frame := inFunction(t, code)
		if got := tree.ChannelOps(frame); !slices.Equal(got, want) {
			t.Errorf("%q has %+v, want %+v", code, got, want)
		}
	}
}

func TestQuestionsAboutALine(t *testing.T) {
	undoes := func(tree *Tree, frame summary.Frame) bool { return tree.Undoes(frame, tree.ChannelOps(frame)[0]) }
	for _, c := range []struct {
		ask     func(*Tree, summary.Frame) bool
		yes, no string
	}{
		{undoes, "sem <- x // here\ndefer func() { <-sem }()", "go func() { errs <- x }() // here\n<-errs"},
		{
			(*Tree).Enqueues, "b.items = append(b.items, x)\n<-b.done // here",
			"for {\n<-b.done // here\nb.items = append(b.items, x)\n}",
		},
		{(*Tree).StartsAfter, "for {\n<-slots // here\ngo work()\n}", "go work()\nfor {\n<-results // here\n}"},
		{
			(*Tree).TakesJobs, "jobs := make(chan int)\nfor job := range jobs {\ndo(job) // here\n}",
			"for i := range items {\ndo(i) // here\n}",
		},
		{(*Tree).TakesJobs, "key, quit := c.queue.Get()\nsync(key) // here", "row := c.cache.Get(id)\nsync(row) // here"},
		{
			(*Tree).FeedsItself, "for cursor != \"\" {\npage, err := fetch(url + cursor) // here\ncursor = page.Next\n}",
			"for len(todo) > 0 {\npage, err := fetch(todo[0]) // here\ntodo = append(todo[1:], page.Links...)\n}",
		},
		{
			(*Tree).FeedsItself, "for id != 0 {\nclient.Call(id, &rev) // here\nid = rev.Parent\n}",
			"for id := 0; id < n; id++ {\nrev, err := get(id, err) // here\nlast = rev.id\n}",
		},
		{
			(*Tree).WaitsUntil, "wait := next.Sub(now)\ntime.Sleep(wait) // here",
			"start := time.Now()\ntime.Sleep(gap) // here\nlog(time.Since(start))",
		},
		{
			(*Tree).PassesLargeBuffer, "buf := make([]byte, 32<<10)\nw.Write(buf[:n]) // here",
			"buf := make([]byte, 0, 32<<10)\nw.Write(buf) // here",
		},
		{
			(*Tree).PassesLargeBuffer, "const size = 1 << 16\nbuf := make([]byte, size)\nr.Read(buf) // here",
			"buf := make([]byte, 1<<20)\ngo func() {\nbuf := make([]byte, 1)\nr.Read(buf) // here\n}()",
		},
		{(*Tree).TakesTicket, "w.next++\nn := w.next\nw.cond.Wait() // here", "q.idle++\nq.cond.Wait() // here\nn := q.idle"},
	} {
		for code, want := range map[string]bool{c.yes: true, c.no: false} {
			if tree, frame := inFunction(t, code); c.ask(tree, frame) != want {
				t.Errorf("want %v for %q", want, code)
			}
		}
	}
}

func TestSettingsAreFoundInFilesThatNeverRan(t *testing.T) {
	tree, frame := inFunction(t, "slots <- x // here")
	write(t, filepath.Join(filepath.Dir(frame.File), "setup.go"), `package main
func (s *store) open() {
	s.db.SetMaxOpenConns(4)
	s.client = &http.Transport{DisableKeepAlives: true}
	s.slots = make(chan int, 2)
}`)
	found := tree.Settings("SetMaxOpenConns", "http.Transport")
	if len(found) != 2 || found[0].Function != "main.(*store).open" || found[0].Line != 3 ||
		!slices.Equal(found[1].Keys, []string{"DisableKeepAlives"}) {
		t.Errorf("%+v", found)
	}
	if made := tree.MakeOf("slots", frame); made.Line != 5 {
		t.Errorf("it is made at %+v", made)
	}
}
