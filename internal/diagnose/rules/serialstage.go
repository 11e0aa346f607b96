package rules

import (
	"fmt"
	"slices"

	"github.com/schedscope/schedscope/internal/diagnose/model"
	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
)

var serialStage = &rule{
	Kind: report.Kind{
		Name:    "serial-stage",
		Problem: "One goroutine works alone while others wait for it, and cores idle.",
		Detection: "The path stays in one goroutine while others wait to hand it items, for its answers, " +
			"or for the items that it computes. The finding says what the stage was doing.",
		NotReported: "One goroutine that computes with nothing to overlap, workers that wait because there is no work, " +
			"a stage that is paced on purpose, and one that serves its callers in batches.",
		Fix:    "Move work from the stage to its callers, run several copies of it, or have it serve a batch at a time.",
		Before: "go func() {\n\tfor r := range results {\n\t\tout.Write(compress(r))\n\t}\n}()",
		After:  "results <- compress(r) // in each worker",
	},
	claim:  claimSerialStages,
	hidden: (*analysis).lacksPathOrCores,
}

func claimSerialStages(a *analysis) []*cause {
	return each(a.stages(), func(s *stage) *cause {
		c := &cause{
			parts: s.parts, weight: s.serialShare, overlaps: true, change: spread(s.group), accuracy: precise,
			explain: s.explainSerial,
		}
		if s.group.Running < s.group.Activity.Total/2 {
			waits := s.parts.where(func(part *model.Part) bool { return part.Kind != report.Running })
			// How many of its waits could overlap is not known.
			c.change, c.accuracy = skip(waits.sites()), bound
		}
		return c
	})
}

// serialShare is backlog for one goroutine. One of several counts if it has a queue of its own and works alone.
func (s *stage) serialShare(part *model.Part) float64 {
	if s.group.PeakAlive == 1 {
		return s.backlog(part)
	}
	return share(part.Queued || part.Queue != nil) * max(2-s.width(), 0) * s.backlog(part)
}

func (s *stage) explainSerial(f *finding) {
	work := s.Line(f.main)
	at := s.loopLine(f.main)
	f.at(at)
	f.Summary = fmt.Sprintf("One goroutine in %s works alone while others wait for it and cores idle. Most often it is %s.",
		model.Name(at), s.Doing(f.main))
	s.describeQueue(f)
	f.relate("stage", work)
	f.Fix = fmt.Sprintf("Move the work at %s to the goroutines that wait, or run several copies of the stage, "+
		"or have it take a batch at a time.",
		model.Position(at))
	if f.series != nil && f.main.Kind != report.Running {
		f.Fix = fmt.Sprintf("Keep the wait at %s from holding up the queue: make it in another goroutine, "+
			"or give the channel room for all that arrives meanwhile.", model.Position(work))
	}
	f.formerly("serial-stage", work)
}

// loopLine returns the line of the stage's own loop that leads to a part's time: where its stack parts from the
// one that takes or hands on an item.
func (s *stage) loopLine(part *model.Part) summary.Frame {
	stack := s.Stack(part)
	if i := slices.IndexFunc(stack, s.Source.TakesJobs); i >= 0 && s.Source.Owner(stack[i]) == source.User {
		return stack[i]
	}
	if wake := model.MainWake(s.customers...); wake != nil {
		if i, _, ok := stack.Fork(wake.Stack); ok && len(s.UserFrames(stack[i:])) > 0 {
			return s.FrameOf(stack[i:])
		}
	}
	if len(s.UserFrames(stack)) == 0 && part.Queue != nil {
		return s.LineOf(part.Queue)
	}
	return s.Line(part)
}
