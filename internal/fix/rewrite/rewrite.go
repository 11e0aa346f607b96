// Package rewrite proposes changes for a finding. Each sort of change has a file, which lists every site in the
// program where that change is mechanical. The finding's lines choose among the sites. Nothing here runs anything.
package rewrite

import (
	"go/ast"
	"slices"

	"github.com/schedscope/schedscope/internal/fix/flow"
	"github.com/schedscope/schedscope/internal/report"
	"github.com/schedscope/schedscope/internal/sys/patch"
)

// Change is one thing to try, at several strengths.
type Change struct {
	Sort report.FixSort
	// ID is the same for the same change, after other changes have moved its lines.
	ID string
	// At is the line that changes. It is empty for a setting.
	At report.Location
	// Subject is what changes, as in "the limit on database connections".
	Subject string
	// Original labels the program as it is, in the terms of the options' labels.
	Original string
	// Options go from the smallest change to the largest.
	Options []Option
	// Numeric is set if the options are values of one number, so that what breaks at one breaks at those after it.
	Numeric bool
	// Flag names the command-line flag whose default it changes.
	Flag string
	// SavesCPU is set if it can't be expected to shorten the run.
	SavesCPU bool
	// Judge says what only the user can know about it, and Caveats what else changes with it.
	Judge   string
	Caveats []string
}

// Option is a change at one strength. It has edits or a setting.
type Option struct {
	Label   string // "40"
	Summary string // "Raise the limit on database connections from 5 to 40"
	Edits   []patch.Edit
	Setting report.Setting
}

// Proposal is what may be done about a finding.
type Proposal struct {
	// Changes has the most likely first.
	Changes []Change
	// Refusals say why lines that the finding points to are left alone.
	Refusals []string
}

// site is a place where one sort of change may apply.
type site struct {
	// anchors are the code by whose lines a finding would point to it: the setting, and where goroutines wait.
	anchors []ast.Node
	// changes gives a reason in place of changes, if they are not mechanical or not safe.
	changes func() ([]Change, error)
}

// finder lists the sites of one sort of change.
type finder func(*flow.Program) []site

var finders = map[string][]finder{
	"pool-limit":    {limitSites, slotSites, workerSites, limitOptionSites},
	"conn-churn":    {transportSites, drainSites, idleDatabaseSites, idleOptionSites},
	"timer-wait":    {shorterWaitSites, timerOptionSites},
	"timer-churn":   {timerReuseSites, longerSleepSites},
	"tiny-syscalls": {bufioSites},
	"spin":          {spinSites, closedChannelSites, longerSleepSites},
	"ping-pong":     {channelBufferSites},
	"serial-stage":  {channelBufferSites},
}

// mostChanges for one finding leaves time for the other findings.
const mostChanges = 4

// EditsCode reports whether any change to the code is known for a kind of finding.
func EditsCode(kind string) bool { return len(finders[kind]) > 0 }

// Code proposes changes to the code that the finding points to.
func Code(p *flow.Program, finding report.Finding) Proposal {
	var sites []site
	for _, find := range finders[finding.Kind] {
		sites = append(sites, find(p)...)
	}
	var proposal Proposal
	for _, spans := range focus(p, finding) {
		for _, span := range spans {
			for _, site := range sites {
				if slices.ContainsFunc(site.anchors, span.touches) {
					proposal.add(site.changes())
				}
			}
		}
		if len(proposal.Changes)+len(proposal.Refusals) > 0 {
			break
		}
	}
	return proposal
}

func (p *Proposal) add(changes []Change, refusal error) {
	if refusal != nil && !slices.Contains(p.Refusals, refusal.Error()) {
		p.Refusals = append(p.Refusals, refusal.Error())
	}
	for _, change := range changes {
		if len(change.Options) > 0 && len(p.Changes) < mostChanges && !slices.ContainsFunc(p.Changes, change.repeats) {
			p.Changes = append(p.Changes, change)
		}
	}
}

// repeats reports whether an earlier change makes all of this one's edits.
func (c Change) repeats(earlier Change) bool {
	isNew := func(edit patch.Edit) bool { return !slices.Contains(earlier.Options[0].Edits, edit) }
	return c.ID == earlier.ID || !slices.ContainsFunc(c.Options[0].Edits, isNew)
}
