package held

import "testing"

func TestWhichChannelsAreSemaphores(t *testing.T) {
	const filled = "var c chan int | func start() { | c = make(chan int, 1) | c <- 1 | } | "
	const read = " | func read() { use(<-c) }"
	for code, want := range map[string]bool{
		filled + "func f() { | v := <-c | work(v) | c <- v | }":                                    true,
		filled + "func f() { | <-c | work() | c <- 1 | }":                                          true,
		filled + "func f() { | select { | case <-c: | default: | return | } | c <- 1 | }":          true,
		filled + "func f() { | select { | case <-c: | default: | } | c <- 2 | }":                   false,
		filled + "func f() { | if len(c) > 0 { <-c } | c <- 2 | }" + read:                          false,
		filled + "func f() { | select { | case c <- 1: | default: | } | work() | <-c | }":          false,
		"func g() { | c := make(chan int, 1) | c <- 1 | use(<-c) | } | func f() { | g() | g() | }": false,
	} {
		p, _ := load(t, lines.ReplaceAllString(code, "\n"))
		if got := len(p.Ops(Acquire)) > 0; got != want {
			t.Errorf("%s: got %v", code, got)
		}
	}
}

func TestAChannelThatOnlyItsMakersCallerHas(t *testing.T) {
	const feed = "type T struct{ c chan int } | var kept map[int]*T | var hook func() | " +
		"func open() *T { | t := &T{c: make(chan int)} | return t | } | "
	const shared = "func get() *T { | if kept[0] != nil { return kept[0] } | return open() | } | "
	for code, want := range map[string]bool{
		"func f() { | t := open() | <-t.c | }":                                  true,
		"func g(t *T) { <-t.c } | func f() { go g(open()) }":                    true,
		"func (t *T) ch() chan int { return t.c } | func f() { <-open().ch() }": true,
		"func f() { | t := open() | go func() { <-t.c }() | }":                  true,
		"func f() { | t := open() | hook = func() { <-t.c } | hook() | }":       false,
		"func f() { | t := open() | t = kept[0] | <-t.c | }":                    false,
		"func f() { | for _, t := range kept { <-t.c } | }":                     false,
		"func g(t *T) { <-t.c } | func f() { | g(open()) | g(kept[0]) | }":      false,
		shared + "func f() { <-get().c }":                                       false,
	} {
		p, _ := load(t, lines.ReplaceAllString(feed+code, "\n"))
		if got := p.Private(p.Ops(Receive)); got != want {
			t.Errorf("%s: got %v", code, got)
		}
	}
}

func TestAPipeThatOnlyItsMakerCanClose(t *testing.T) {
	const start = `import "io" | func read(io.Reader) {} | func write(n int, w io.Writer) {} | ` +
		"func own(w io.WriteCloser) {} | func f() { | r, w := io.Pipe() | go read(r) // here | "
	for body, want := range map[string]bool{
		"write(1, w)":                             true,
		"io.WriteString(w, text)":                 true,
		"defer func() { if bad { w.Close() } }()": true,
		"own(w)":                        false,
		"write(1, w) | missing.Keep(r)": false,
		"s.remote.Out = w":              false,
		"go func() { w.Close() }()":     false,
		"missing.Later(w.Close)":        false,
	} {
		p, marked := loadFile(t, lines.ReplaceAllString("package main | "+start+body+" | }", "\n"))
		if _, got := p.PipeOf(marked("here")[0]); got != want {
			t.Errorf("%s: got %v", body, got)
		}
	}
}

func TestAGoroutineThatFillsAPoolHoldsNoSlot(t *testing.T) {
	const code = "var c chan int | func f() { | work() // here | c = make(chan int, 1) | c <- 1 | } | " +
		"func g() { | go f() | v := <-c | c <- v | }"
	p, marked := load(t, lines.ReplaceAllString(code, "\n"))
	if holds := p.Holds(marked("here")); len(p.Ops(Acquire)) != 1 || len(holds) > 0 {
		t.Errorf("holds %v", holds)
	}
}
