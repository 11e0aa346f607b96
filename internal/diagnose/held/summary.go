package held

import (
	"slices"
)

func (w *walker) summarize() {
	var succeeded *state
	var mayFail bool
	for _, e := range w.exits {
		if e.loop != nil {
			continue
		}
		for _, g := range e.state.given {
			object := g.op.Object()
			ownRelease := g.deferredAt.IsValid() && w.everHolds(object)
			if !ownRelease && !slices.ContainsFunc(w.gives, func(op *Op) bool { return op.Object() == object }) {
				w.gives = append(w.gives, g.op)
			}
		}
		// "return sem.Acquire(ctx, 1)" passes the outcome on.
		passesOn := slices.ContainsFunc(e.state.holds, func(h Hold) bool { return h.attempt != nil })
		if mayFail = mayFail || e.fails; !e.fails || passesOn {
			succeeded = join(succeeded, e.state)
		}
	}
	if succeeded == nil {
		return
	}
	for _, hold := range succeeded.holds {
		// A function that never releases it is there to take it, even if it does so on a condition.
		meant := hold.Sure || hold.Op.Kind != TakeConn && hold.Op.Kind != TakeBody && !w.everReleases(hold.Op.Object())
		if meant && !hold.restored && !succeeded.defers(hold.Op.Object()) && w.handsOn(hold) {
			if hold.attempt = nil; mayFail {
				hold.attempt = w.f.node
			}
			w.takes = append(w.takes, hold)
		}
	}
}

// everReleases reports whether the function, or one that it calls, releases the object anywhere.
func (w *walker) everReleases(object *Object) bool {
	return slices.ContainsFunc(w.f.ops, object.releasedBy) ||
		slices.ContainsFunc(w.f.calls, func(call *callSite) bool { return w.mayRelease(call, object) })
}

func (w *walker) everHolds(object *Object) bool {
	for _, s := range w.atLine {
		if s.has(object) {
			return true
		}
	}
	return false
}

// handsOn reports whether someone else is meant to release what the function still holds when it returns.
func (w *walker) handsOn(hold Hold) bool {
	object := hold.Op.Object()
	if hold.Op.Kind == TakeConn || hold.Op.Kind == TakeBody {
		whole := object.parts[response]
		returned := w.f.value.part(result(0))
		return object.shared || returned == object || whole != nil && (whole.find() == returned || whole.find().shared)
	}
	return slices.ContainsFunc(object.Ops(Unlock, RUnlock, Release), func(release *Op) bool {
		return !takesToo(release)
	})
}

// takesToo reports whether a release has an acquire in its own function, or in the one that defers it.
func takesToo(release *Op) bool {
	f := release.Func
	if f.parent != nil && len(f.callers) == 1 && f.callers[0].defers && f.callers[0].static == f {
		f = f.parent
	}
	return slices.ContainsFunc(release.Object().ops, func(op *Op) bool {
		return op.Kind.takes() && (op.Func == f || op.Func == release.Func)
	})
}
