package held

import (
	"go/build"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const prelude = `package main

import (
	"database/sql"
	"net/http"
	"sync"

	"example.com/missing"
)

type store struct {
	mu, other sync.Mutex
	slots     chan struct{}
	db        *sql.DB
	remote    missing.Client
}

var s = &store{slots: make(chan struct{}, 2)}

`

// load returns a program, and its places that are marked with a comment.
func load(t *testing.T, code string) (*Program, func(mark string) []Place) {
	t.Helper()
	return loadFile(t, prelude+code)
}

func loadFile(t *testing.T, code string) (*Program, func(mark string) []Place) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(file, []byte(code), 0o600); err != nil {
		t.Fatal(err)
	}
	p := Load([]string{file}, "", nil)
	return p, func(mark string) (places []Place) {
		for i, line := range strings.Split(code, "\n") {
			if strings.HasSuffix(line, "// "+mark) {
				places = append(places, p.At(file, i+1, "main.f"))
			}
		}
		return places
	}
}

// lines lets a case be written on one line: a bar ends a line.
var lines = regexp.MustCompile(`\s*\|\s*`)

func TestHolds(t *testing.T) {
	// The places marked "here" are a stack, the innermost first.
	for code, want := range map[string]string{
		"func f() { | s.mu.Lock() | work() // here | s.mu.Unlock() | }":                                           "store.mu",
		"func f() { | s.mu.Lock() // here | s.mu.Unlock() | }":                                                    "",
		"func f() { | s.mu.Lock() | s.mu.Unlock() | work() // here | }":                                           "",
		"func f() { | s.mu.Lock() | defer s.mu.Unlock() | s.other.Lock() | work() // here | s.other.Unlock() | }": "store.mu store.other",
		"func f() { | s.mu.Lock() | if bad { | s.mu.Unlock() | return | } | work() // here | s.mu.Unlock() | }":   "store.mu",
		"func f() { | if !s.mu.TryLock() { | work() // here | return | } | s.mu.Unlock() | }":                     "",
		"func f() { | m := &s.mu | m.Lock() | work() // here | m.Unlock() | }":                                    "store.mu",
		"func f() { | s.slots <- struct{}{} | work() // here | <-s.slots | }":                                     "store.slots",
		"func f() { | tx, err := s.db.Begin() | if err != nil { | work() // here | return | } | tx.Commit() | }":  "",
		"func f() { | rows, _ := s.db.Query(q) | for rows.Next() { | work() // here | } | }":                      "rows",
		"func f() { | rows, _ := s.db.Query(q) | for rows.Next() { | } | work() // here | }":                      "",

		"func lock() { s.mu.Lock() } | func unlock() { s.mu.Unlock() } | func f() { | lock() | work() // here | unlock() | }":        "store.mu",
		"func g() { | s.mu.Unlock() | work() // here | s.mu.Lock() | } | func f() { | s.mu.Lock() | g() // here | s.mu.Unlock() | }": "",
		"func g() { | work() // here | } | func f() { | defer g() | s.mu.Lock() | defer s.mu.Unlock() | } // here":                   "",
		"func g() { | work() // here | } | func f() { | s.mu.Lock() | defer s.mu.Unlock() | defer g() | } // here":                   "store.mu",
		"func g() { | work() // here | <-s.slots | } | func f() { | s.slots <- struct{}{} | go g() | }":                              "store.slots",
		"func g() { <-s.slots } | func f() { | s.slots <- struct{}{} | go g() | work() // here | }":                                  "",
	} {
		p, marked := load(t, lines.ReplaceAllString(code, "\n"))
		var names []string
		for _, hold := range p.Holds(marked("here")) {
			names = append(names, hold.Op.Object().Name())
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s\nholds %q, want %q", code, got, want)
		}
	}
}

func TestWaysOutThatSkipARelease(t *testing.T) {
	for _, code := range []string{
		"func f() { | s.mu.Lock() | if bad { | return // skips | } | s.mu.Unlock() | }",
		"func f() error { | s.mu.Lock() | if bad { | s.mu.Unlock() | return err | } | return nil // skips | }",
		"func f() { | s.mu.Lock() | defer func() { s.mu.Unlock() }() | if bad { | return | } | }",
		"func f() { | s.mu.Lock() | if bad { | panic(1) | } | s.mu.Unlock() | }",
		"func f() { | s.mu.Lock() | switch { | case bad: | s.mu.Unlock() | default: | s.mu.Unlock() | } | }",
		"func lock() { s.mu.Lock() } | func unlock() { s.mu.Unlock() } | func f() { | lock() | if bad { | return // skips | } | unlock() | }",
		"func f() { | _, err := http.Get(url) | if err != nil { | return | } | } // skips",
		"func f() { | r, _ := http.Get(url) | if r != nil { | defer r.Body.Close() | } | }",
		"func f() { | r, _ := http.Get(url) | io.ReadAll(r.Body) | }",
		"func f() { | value, err := s.remote.Get(key) | use(value, err) | }",
		"func f() (*sql.Tx, error) { | tx, err := s.db.Begin() | if err != nil { | return nil, err | } | return tx, nil | }",
		"func f(wg *sync.WaitGroup) { | if bad { | return // skips | } | wg.Done() | }",
		"func f(wg *sync.WaitGroup) { | defer wg.Done() | if bad { | return | } | }",
	} {
		p, marked := load(t, lines.ReplaceAllString(code, "\n"))
		var got []Place
		for _, skip := range append(p.Unreleased(p.Ops(Lock, TakeConn, TakeBody)), p.Skipped(p.Ops(Done))...) {
			got = append(got, skip.Place)
		}
		if want := marked("skips"); !slices.Equal(got, want) {
			t.Errorf("%s\ngot %v, want %v", code, got, want)
		}
	}
}

func TestAFunctionThatLocksForItsCallerSkipsNothing(t *testing.T) {
	const user = " | func f() { | v.Lock() | work() // here | v.Unlock() | }"
	const onCondition = "type T struct{ m sync.Mutex } | var v T | func (t *T) Unlock() { if on { t.m.Unlock() } } | "
	for code, want := range map[string]string{
		onCondition + "func (t *T) Lock() { if on { t.m.Lock() } }":               "v",
		onCondition + "func (t *T) Lock() { | if !on { return } | t.m.Lock() | }": "v",
		// Since other code uses its Mutex, T is no lock of its own.
		onCondition + "func (t *T) Lock() { if on { t.m.Lock() } } | func g() { v.m.Lock(); v.m.Unlock() }": "T.m",
	} {
		p, marked := load(t, lines.ReplaceAllString(code+user, "\n"))
		if holds := p.Holds(marked("here")); len(holds) != 1 || holds[0].Op.Object().Name() != want {
			t.Errorf("%s\nholds %v, want %s", code, holds, want)
		}
		if skips := p.Unreleased(p.Ops(Lock)); len(skips) > 0 {
			t.Errorf("%s\nskips %v", code, skips)
		}
	}
}

func TestALockOfTheSameValue(t *testing.T) {
	const inner = "func (s *store) g() { | s.mu.Lock() // here | s.mu.Unlock() | } | "
	for call, want := range map[string]bool{"s.g()": true, "next.g()": false} {
		p, marked := load(
			t,
			lines.ReplaceAllString(
				inner+"func (s *store) f(next *store) { | s.mu.Lock() | "+call+" // here | s.mu.Unlock() | }",
				"\n",
			),
		)
		stack := marked("here")
		if got := p.SameValue(stack, p.Holds(stack)[0], p.OpsAt(stack[0])[0], 0); got != want {
			t.Errorf("%s: got %v", call, got)
		}
	}
}

func TestWhoCanStillReceive(t *testing.T) {
	const start = "var jobs = make(chan int) | func take() { <-jobs } | "
	for code, want := range map[string]Prospect{
		start + "func f() { | work() // here | take() | }":                                       Itself,
		start + "func f() { | take() | work() // here | }":                                       Never,
		start + "func f() { | for { | take() | work() // here | } | }":                           Itself,
		start + "func f() { | work() // here | go take() | }":                                    BySpawning,
		start + "var hook = take | func f() { | work() // here | hook() | }":                     Itself,
		"func ask() { | c := make(chan int) | <-c | } | func f() { | work() // here | ask() | }": Never,
	} {
		p, marked := load(t, lines.ReplaceAllString(code, "\n"))
		if got := p.Reach(p.Ops(Receive)[0].Object(), Receive).From(marked("here")); got != want {
			t.Errorf("%s\ngot %d, want %d", code, got, want)
		}
	}
}

// net/http hands locks from one function to another in many ways, and forgets none.
func TestLargeCodeWithMissingImportsIsFollowed(t *testing.T) {
	file := filepath.Join(build.Default.GOROOT, "src", "net", "http", "server.go")
	p := Load([]string{file}, "", nil)
	locks := p.Ops(Lock, RLock)
	if skips := p.Unreleased(locks); len(locks) < 40 || len(skips) > len(locks)/10 {
		t.Errorf("of %d locks, %d seem to stay locked", len(locks), len(skips))
	}
}

func TestAHandleThatIsLeftOpen(t *testing.T) {
	const open = "db, err := sql.Open(a, b) | if err != nil { | return | } | "
	for body, want := range map[string]bool{
		open + "db.Ping()":                               true,
		open + "if bad { | return | } | db.Close()":      true,
		open + "if bad { | db.Close() | return | }":      true,
		"for { | " + open + "db.Ping() | }":              true,
		open + "defer db.Close() | if bad { return }":    false,
		open + "defer func() { | db.Close() | }()":       false,
		"for { | " + open + "db.Ping() | db.Close() | }": false,
		open + "s.db = db":                               false,
		open + "keep(db)":                                false,
		open + "go db.Ping()":                            false,
	} {
		p, _ := load(t, lines.ReplaceAllString("func f() { | "+body+" | }", "\n"))
		p.root = filepath.Dir(p.funcs[0].File)
		if starts := p.StartsIn("database/sql"); len(starts) != 1 || (starts[0].LeftOpen.Func != nil) != want {
			t.Errorf("%s: got %+v, want left open: %v", body, starts, want)
		}
	}
}
