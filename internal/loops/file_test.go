package loops

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// parse returns a file with this body, in which ";;" ends a line, and the line that has "@".
func parse(t *testing.T, body string) (*File, int) {
	t.Helper()
	text := `package p
import ("context"; "errors"; "log"; "runtime"; "sync/atomic"; "time")
func f(ctx context.Context, n, x int, delay time.Duration, items []int, jobs chan int) {
` + strings.ReplaceAll(body, ";;", "\n") + "\n}"
	before, after, _ := strings.Cut(text, "@")
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, "p.go", before+after, parser.SkipObjectResolution)
	if err != nil {
		t.Fatal(err)
	}
	return NewFile(fset, syntax), strings.Count(before, "\n") + 1
}

func TestSpins(t *testing.T) {
	type facts struct{ spins, maySpin, yields, idle bool }
	for body, want := range map[string]facts{
		"for {;;@v := q.read.Load();;if v < q.write.Load() && q.read.CompareAndSwap(v, v+1) {;;return;;};;runtime.Gosched();;}": {true, true, true, true},

		"for atomic.LoadInt32(&flag) == 0 {@;;}":                            {true, true, false, true},
		"for {;;select {;;case j := <-jobs:;;@run(j);;default:;;};;}":       {true, true, false, false},
		"for {;;@job, ok := q.Pop();;if !ok {;;continue;;};;run(job);;}":    {true, true, false, true},
		"for !stop.Load() {;;@step();;}":                                    {false, true, false, true},
		"for !stop.Load() {;;@x = x*3 + 1;;runtime.Gosched();;}":            {false, false, true, false},
		"for range 100 {;;@if ready.Load() {;;return;;};;}":                 {},
		"for !ready.Load() {;;@cond.Wait();;}":                              {},
		"for {;;@v := top.Load();;if top.CompareAndSwap(v, v+1) {return};}": {},
	} {
		f, line := parse(t, body)
		loop := f.Loops(line)[0]
		if got := (facts{loop.Spins, loop.MaySpin, loop.Yields, loop.Idle(line)}); got != want {
			t.Errorf("%s: got %+v, want %+v", body, got, want)
		}
		if loop.From != 4 || loop.To != 4+strings.Count(body, ";;") {
			t.Errorf("%s: lines %d to %d", body, loop.From, loop.To)
		}
	}
}

func TestSleep(t *testing.T) {
	for want, bodies := range map[Purpose][]string{
		Unknown: {"@time.Sleep(delay)"},
		Poll: {
			"for !ready.Load() {;;@time.Sleep(time.Second);;}",
			"for !ready.Load() {;;log.Print(1);;@time.Sleep(delay);;delay *= 2;;}",
			"for i := 0; i < 50 && !s.Ready(); i++ {;;@time.Sleep(time.Duration(i) * delay);;}",
			"for {;;mu.Lock();;done := s.left == 0;;mu.Unlock();;if done {;;break;;};;@time.Sleep(delay);;}",
			"for {;;batch := fetch();;if len(batch) == 0 {;;@time.Sleep(delay);;continue;;};;run(batch);;}",
			"for {;;@time.Sleep(delay);;if status(n) == 2 {;;return;;};;}",
			"for {;;select {;;case j := <-jobs:;;run(j);;default:;;@time.Sleep(delay);;};;}",
			"for {;;@select {;;case <-ctx.Done():;;return;;case <-tick.C:;;if s.Ready() {;;return;;};;};;}",
			"@for range tick.C {;;if job := q.Pop(); job != nil {;;run(job);;};;}",
			"for !slots.TryAcquire(1) {;;@<-tick.C;;}",
		},
		Retry: {
			"for range 5 {;;req := build();;r, err := do(req);;if err == nil && r.Code == 200 {;;return;;};;@time.Sleep(delay);;}",
			"for {;;if err := dial(); err != nil {;;failures.Add(1);;@time.Sleep(delay);;continue;;};;serve();;}",
			"for {;;err := put();;if !errors.Is(err, errBusy) {;;return;;};;@backoff.Pause(ctx);;}",
		},
		Pace: {
			"for !stop.Load() {;;flush();;@time.Sleep(delay);;}",
			"for range n {;;if ctx.Err() != nil {;;return;;};;@time.Sleep(delay);;}",
			"for _, item := range items {;;if item > 0 {;;send(item);;};;@time.Sleep(delay);;}",
			"for {;;if err := send(); err != nil {;;return;;};;@time.Sleep(delay);;}",
			"for {;;if err := send(); err != nil {;;log.Print(err);;};;@time.Sleep(delay);;}",
			"for {;;got := read();;if got == 0 {;;break;;};;write(got);;@time.Sleep(delay);;}",
			"for in.Scan() {;;@time.Sleep(delay);;}",
			"for {;;@select {;;case <-ctx.Done():;;return;;case <-tick.C:;;flush();;};;}",
			"@for range tick.C {;;tokens <- 1;;}",
			"for {;;select {;;case jobs <- 1:;;default:;;};;@time.Sleep(delay);;}",
			"for i := 0; i < n; i++ {;;@time.Sleep(delay);;}",
		},
	} {
		for _, body := range bodies {
			if f, line := parse(t, body); f.Sleep(line) != want {
				t.Errorf("%s: purpose %d, want %d", body, f.Sleep(line), want)
			}
		}
	}
}

// Without types, every loop that busyloop reports must still be a spin.
func TestAgreesWithVet(t *testing.T) {
	name := filepath.Join("..", "..", "vet", "busyloop", "testdata", "flagged.go")
	fset := token.NewFileSet()
	syntax, err := parser.ParseFile(fset, name, nil, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	f := NewFile(fset, syntax)
	checked := 0
	for _, comment := range syntax.Comments {
		if line := fset.Position(comment.Pos()).Line; strings.HasPrefix(comment.Text(), "want ") {
			checked++
			if around := f.Loops(line); len(around) == 0 || !around[0].Spins || !around[0].MaySpin {
				t.Errorf("%s:%d is no spin", name, line)
			}
		}
	}
	if checked == 0 {
		t.Fatal("no loops checked")
	}
}

// Code that parses need not compile. LOOPS_CORPUS can name more files, as a glob.
func TestAnyParsedCodeIsSafe(t *testing.T) {
	f, _ := parse(t, "for {;;time.Sleep();;if errors.Is() || len() > 0 || atomic.CompareAndSwapInt32() {;;break L;;};;<-time.After();;}")
	askEverything(f)
	for _, pattern := range []string{"../../vet/*/testdata/*.go", os.Getenv("LOOPS_CORPUS")} {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			fset := token.NewFileSet()
			if syntax, err := parser.ParseFile(fset, name, nil, parser.SkipObjectResolution); err == nil {
				askEverything(NewFile(fset, syntax))
			}
		}
	}
}

func askEverything(f *File) {
	for node := range ast.Preorder(f.pkg.Files[0]) {
		if _, ok := node.(ast.Stmt); ok {
			line := f.pkg.Line(node.Pos())
			f.Loops(line)
			f.IdleInFunction(line)
			f.Sleep(line)
			f.OnlySleeps(line)
		}
	}
}
