package waitgraph

import (
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/callstack"
	"github.com/schedscope/schedscope/internal/report"
)

// ownerOf returns the type of a method, or the file of a function. A lock is mostly used within one of those.
func ownerOf(frame callstack.Frame) string {
	if end := strings.Index(frame.Function, ")."); end >= 0 {
		return frame.Function[:end]
	}
	return frame.File
}

// guessHolder picks the goroutine that looks most like a lock's holder, where no source shows one.
func (g *graph) guessHolder(gr *group, rivals []*group) []edge {
	var best []edge
	var bestScore int
	for _, other := range g.groups {
		if other.system || other.wait.kind == onCond {
			continue
		}
		for i := max(other.wait.frame, 0); i < len(other.stack); i++ {
			// The source has shown that this frame does not hold it. A library may hand its lock on in ways that don't show.
			if other.places[i].Func != nil && gr.wait.object() != nil && g.isUsers(gr.stack[gr.wait.frame]) {
				continue
			}
			score := likeness(other, i, rivals)
			if score > bestScore || score == bestScore && score > 0 && other.count < best[0].to.count {
				best, bestScore = []edge{{to: other, basis: report.FromNames, frame: i}}, score
			}
		}
	}
	return best
}

// isPast reports whether a frame has gone beyond a line at which the rival waits, in the code that has the lock.
func isPast(frame callstack.Frame, rival *group) bool {
	locker := rival.stack[rival.wait.frame]
	for _, waiting := range rival.stack[rival.wait.frame:] {
		if waiting != locker && (ownerOf(waiting) != ownerOf(locker) || ownerOf(locker) == locker.File) {
			break
		}
		if frame.Function == waiting.Function && frame.Line > waiting.Line {
			return true
		}
	}
	return false
}

// likeness scores the signs that a frame holds the lock which the rivals wait for.
func likeness(other *group, i int, rivals []*group) int {
	const sameFile, sameType, sameReceiver, pastTheLock, busy = 1, 2, 3, 6, 2
	frame, waitsToo := other.stack[i], slices.Contains(rivals, other)
	if waitsToo && i == other.wait.frame {
		return 0
	}
	var score int
	for _, rival := range rivals {
		if rival.wait.frame < 0 {
			continue
		}
		locker, word := rival.stack[rival.wait.frame], other.word(i)
		switch {
		case isPast(frame, rival):
			score = max(score, pastTheLock)
		case ownerOf(frame) != ownerOf(locker), frame.Function == locker.Function:
		case word != 0 && (word == rival.wait.address || word == rival.word(rival.wait.frame)):
			score = max(score, sameReceiver)
		case ownerOf(frame) != frame.File:
			score = max(score, sameType)
		case other.count == 1 && !other.isMain():
			score = max(score, sameFile)
		}
	}
	kind := other.wait.kind
	mayBeIdle := kind == onReceive || kind == onSelect || kind == onChannel || kind == onWaitGroup || kind == asleep ||
		kind == onNetwork && !other.stack.Has(remoteCalls...)
	switch {
	case score == 0:
		return 0
	case waitsToo && score < pastTheLock:
		// One that waits for its own lock is the odd one out. Readers may be several.
		if score < sameType || len(rivals) == 1 || other.count > 1 && kind != onReadLock {
			return 0
		}
		return 1
	case mayBeIdle && score < pastTheLock && (i == len(other.stack)-1 || other.count > 1):
		return 0
	case !mayBeIdle:
		score += busy
	}
	return score + 1
}
