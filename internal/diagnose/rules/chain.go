package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/schedscope/schedscope/internal/diagnose/summary"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/report/units"
)

// longestChain is more links than a reader follows.
const longestChain = 6

// chain follows who waits for whom from a site, down to a goroutine that
// works, one that waits on the outside world, or the start of a cycle.
func (s *study) chain(site *summary.Site) (links []report.Link) {
	var seen []*summary.Group
	for len(links) < longestChain {
		links, seen = append(links, s.link(site)), append(seen, site.Group)
		wake := sites{site}.mainWake()
		if wake == nil || site.Woken() < site.External() {
			break
		}
		if back := slices.Index(seen, wake.Group); back >= 0 {
			links[len(links)-1].BackTo = back + 1
			break
		}
		// The waker's own waits matter only if they are about as frequent as the ones that it ends.
		waits := s.sitesOf[wake.Group].where(func(next *summary.Site) bool {
			return (next.Reason.Blocks() || next.Reason == summary.Syscall) && 4*next.Wait.Count >= wake.Count
		})
		if len(waits) == 0 || waits.longest().Queue.Total < wake.Group.Running/4 {
			return append(links, report.Link{Location: s.locate(s.frameOf(wake.Stack)), Does: "works, then wakes it"})
		}
		site = waits.longest()
	}
	return links
}

func (s *study) link(site *summary.Site) report.Link {
	does := "waits " + site.Reason.String()
	if site.Queue.Peak > 1 {
		does = fmt.Sprintf("up to %s wait %s", units.Count(site.Queue.Peak), site.Reason)
	}
	return report.Link{Location: s.locate(s.frameOf(site.Stack)), Does: does + usualWait(site)}
}

// usualWait words how long a wait at the site is, to end a link.
func usualWait(site *summary.Site) string {
	switch wake := (sites{site}).mainWake(); {
	case site.Reason == summary.Select && site.Woken() > site.External(): // its other cases are not on the chain
		return ", on average " + units.Duration(wake.Wait/time.Duration(wake.Count))
	case site.Wait.Count > 0:
		return ", typically " + units.Duration(site.Wait.Quantile(0.5))
	}
	return ""
}
