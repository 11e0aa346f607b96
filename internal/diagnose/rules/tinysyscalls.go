package rules

import (
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/diagnose/tally"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

var tinySyscalls = &rule{
	Kind: report.Kind{
		Name:    "tiny-syscalls",
		Problem: "Each small item is a read or a write of its own.",
		Detection: "One line makes write after write, or read after read, that each return within microseconds, " +
			"with no wait between. It costs their time on the path, and their CPU. " +
			"The trace has no sizes, so their length stands in.",
		NotReported: "Calls that `bufio` or `io.Copy` make with a full buffer, those of a library's own goroutines, " +
			"and a request that is followed by its answer.",
		Fix:    "Put a `bufio.Writer` or `bufio.Reader` in between, and flush it on every way out.",
		Before: "for _, row := range rows {\n\tfmt.Fprintln(file, row)\n}",
		After:  "w := bufio.NewWriter(file)\nfor _, row := range rows {\n\tfmt.Fprintln(w, row)\n}\nerr := w.Flush()",
	},
	claim: claimTinySyscalls,
}

// buffered are the functions that read or write a whole buffer at a time. A Flush that the program asks for is not one.
var buffered = []string{
	"bufio.(*Reader).", "bufio.(*Scanner).", "bufio.(*Writer).Write", "bufio.(*Writer).ReadFrom",
	"io.copyBuffer", "io.ReadAll", "os.ReadFile", "bytes.(*Buffer).ReadFrom",
}

func claimTinySyscalls(a *analysis) []*cause {
	calls := a.Sites.Where(func(site *summary.Site) bool {
		return site.Reason == summary.Syscall && site.Repeats > 0 && a.HasUserFrame(site) && !a.isBuffered(site.Stack)
	})
	return each(a.ByLine(calls), a.tinySyscalls)
}

// isBuffered looks only inside the innermost frame that is not the standard library's, and at the size of that one's buffer.
func (a *analysis) isBuffered(stack summary.Stack) bool {
	i := slices.IndexFunc(stack, func(f summary.Frame) bool { return a.Source.Owner(f) != source.Standard })
	return i < 0 || stack[:i].Has(buffered...) || a.Source.PassesLargeBuffer(stack[i])
}

func (a *analysis) tinySyscalls(calls model.Sites) *cause {
	site, waits, inCalls := calls.Longest(), calls.Waits(), calls.Set()
	at := a.LineOf(site)
	needless := tally.Ratio(calls.Sum(func(site *summary.Site) int { return site.Repeats }), waits.Count) *
		brevity(waits.Quantile(0.5))
	cpu := a.CPU.All.In("internal/poll.", "syscall.").Where(func(one model.Spend) bool {
		return one.Group != nil && one.Activity != summary.Switching && a.Blame(one.Group, one.Stack) == at
	})
	return &cause{
		parts:  a.parts.where(func(part *model.Part) bool { return part.Kind == report.InSyscall && inCalls[part.Site] }),
		weight: func(*model.Part) float64 { return needless },
		cpu:    cpu.Scaled(needless),
		explain: func(f *finding) {
			f.at(at)
			f.When = a.WhenSpent(cpu)
			verb := "read"
			f.Fix = fmt.Sprintf("Read through a bufio.Reader at %s, made once for the file or connection.",
				model.Position(at))
			if site.Stack.Transfer() == summary.Writes {
				verb = "write"
				f.Fix = fmt.Sprintf("Write through a bufio.Writer at %s, and Flush it once at the end, "+
					"or when nothing more is waiting.", model.Position(at))
			}
			f.Summary = fmt.Sprintf("%s makes %s a second, one after another, of %s each.",
				model.Name(at), units.About(a.PerSecond(waits.Count))+" "+verb+"s", units.Duration(waits.Quantile(0.5)))
			f.observe("There were %s in all.", units.Plural(waits.Count, verb))
			if len(a.LibraryFrames(site.Stack)) > 0 {
				f.Fix = fmt.Sprintf("The %ss are inside %s. Give it a buffered reader or writer, "+
					"or turn on its own buffering, or pass it a batch from %s.",
					verb, a.Callee(site.Stack), model.Position(at))
				f.relateLibrary(verb+"s at", site.Stack)
			} else if callers := a.UserFrames(site.Stack); len(callers) > 1 {
				f.relate("called from", callers[1])
			}
		},
	}
}
