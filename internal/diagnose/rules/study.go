package rules

import (
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// study is an Input, indexed for the questions that rules ask.
type study struct {
	Input
	cpu     profile
	sites   sites // of the program's own goroutines
	sitesOf map[*summary.Group]sites
}

func newStudy(input Input) *study {
	s := &study{Input: input, cpu: newProfile(input.Run), sitesOf: map[*summary.Group]sites{}}
	for _, site := range input.Run.Sites {
		if !site.Group.System && !slices.ContainsFunc(site.Stack, summary.Frame.Tooling) {
			s.sites = append(s.sites, site)
			s.sitesOf[site.Group] = append(s.sitesOf[site.Group], site)
		}
	}
	return s
}

func (s *study) perSecond(count int) float64 { return ratio(float64(count), s.Run.Duration.Seconds()) }

// ofRun is a time as a multiple of the run's: a share of it, or a mean number of goroutines.
func (s *study) ofRun(d time.Duration) float64 { return ratio(d, s.Run.Duration) }

func (s *study) ofSwitches(count int) float64 { return min(ratio(int64(count), s.Run.Switches), 1) }

// ratio is zero if there is nothing to divide by.
func ratio[N ~int | ~int64 | ~float64](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

// userFrame returns the innermost frame in the user's code.
func (s *study) userFrame(stack summary.Stack) (summary.Frame, bool) {
	stack = source.PastLock(stack)
	i := slices.IndexFunc(stack, func(f summary.Frame) bool { return s.Source.Owner(f) == source.User })
	if i < 0 {
		return summary.Frame{}, false
	}
	return stack[i], true
}

func (s *study) hasUserFrame(site *summary.Site) bool {
	_, ok := s.userFrame(site.Stack)
	return ok
}

// frameOf returns the frame of a stack that the user can most readily change.
func (s *study) frameOf(stack summary.Stack) summary.Frame {
	if len(stack) == 0 {
		return summary.Frame{}
	}
	return stack[s.Source.Blame(stack)]
}

// blame is frameOf, but for a stack with no frame of the user's it tries the
// line that started its goroutine, or that goroutine's ancestors.
func (s *study) blame(group *summary.Group, stack summary.Stack) summary.Frame {
	if frame, ok := s.userFrame(stack); ok {
		return frame
	}
	for ancestor := group; ancestor != nil; ancestor = ancestor.Parent {
		if frame, ok := s.userFrame(ancestor.Creation); ok {
			return frame
		}
	}
	return s.frameOf(stack)
}

// caller returns the frame that asked for a wait or a wake-up, whoever owns it.
func caller(stack summary.Stack) summary.Frame {
	stack = source.PastLock(stack)
	if i := slices.IndexFunc(stack, func(f summary.Frame) bool { return !source.IsPlumbing(f) }); i >= 0 {
		return stack[i]
	}
	return summary.Frame{}
}

// callee returns the function that the user's innermost frame called, or "" if it called none.
func (s *study) callee(stack summary.Stack) string {
	if i := s.Source.Blame(stack); i > 0 && !stack[i-1].Is("runtime.") {
		return name(stack[i-1])
	}
	return ""
}

func (s *study) locate(frame summary.Frame) report.Location {
	return report.Location{File: s.Source.Path(frame), Line: frame.Line, Function: frame.Function, Source: s.Source.Text(frame)}
}

// name words a frame's function for a sentence: "store.(*DB).Put".
func name(frame summary.Frame) string {
	return units.Function(closureSuffix.ReplaceAllString(frame.Function, ""))
}

// position words a frame's line for a sentence: "db.go:42".
func position(frame summary.Frame) string {
	return path.Base(frame.File) + ":" + strconv.Itoa(frame.Line)
}

// bareName is a function's name without its package or receiver.
func bareName(frame summary.Frame) string { return path.Ext(name(frame)) }
