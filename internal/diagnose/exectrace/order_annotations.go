package exectrace

// Each method here applies events that change no goroutine's or P's state, and returns as decoder.apply does.

// gcState orders the GC's events. Their sequence runs on across generations.
type gcState struct {
	seq            uint64
	known, marking bool
}

// args: sequence, and for a beginning the stack.
func (d *decoder) gcPhase(t *thread) bool {
	seq := t.args[0]
	first := !d.gc.known && t.wireType != wireGCEnd
	if !first && seq != d.gc.seq+1 {
		return false
	}
	if !d.require(first || d.gc.marking == (t.wireType != wireGCBegin)) {
		return false
	}
	d.gc = gcState{seq: seq, known: true, marking: t.wireType != wireGCEnd}
	switch t.wireType {
	case wireGCBegin:
		d.emit(t, GCBegin, t.g).Stack = d.stack(t.args[1])
	case wireGCActive:
		d.emit(t, GCActive, t.g)
	default:
		d.emit(t, GCEnd, t.g)
	}
	return true
}

// annotation says which of an event's args hold what. They count from 1, and zero is none.
type annotation struct {
	kind               Kind
	value, name, stack uint8
	// mayLackGoroutine is set for what the scheduler itself can do.
	mayLackGoroutine bool
}

var annotations = [256]annotation{
	wireProcsChange:  {kind: GOMAXPROCS, value: 1, stack: 2},
	wireHeapAlloc:    {kind: HeapAlloc, value: 1, mayLackGoroutine: true},
	wireHeapGoal:     {kind: HeapGoal, value: 1, mayLackGoroutine: true},
	wireSTWBegin:     {kind: StopTheWorldBegin, name: 1, stack: 2},
	wireSTWEnd:       {kind: StopTheWorldEnd},
	wireSweepBegin:   {kind: SweepBegin, stack: 1, mayLackGoroutine: true},
	wireSweepActive:  {kind: SweepActive, mayLackGoroutine: true},
	wireSweepEnd:     {kind: SweepEnd, mayLackGoroutine: true},
	wireAssistBegin:  {kind: AssistBegin, stack: 1},
	wireAssistActive: {kind: AssistActive},
	wireAssistEnd:    {kind: AssistEnd},
	wireLabel:        {kind: Label, name: 1},
	wireTaskBegin:    {kind: TaskBegin, value: 1, name: 3, stack: 4},
	wireTaskEnd:      {kind: TaskEnd, value: 1, stack: 2},
	wireRegionBegin:  {kind: RegionBegin, value: 1, name: 2, stack: 3},
	wireRegionEnd:    {kind: RegionEnd, value: 1, name: 2, stack: 3},
	wireLog:          {kind: Log, value: 1, name: 2, stack: 4},
}

func (d *decoder) annotate(t *thread) bool {
	layout, g := &annotations[t.wireType], t.g
	switch layout.kind {
	case 0: // an experiment's
		d.tick(t.time)
		return true
	case AssistActive:
		g = d.goroutines.find(t.args[0])
	case SweepActive:
		if !d.require(t.args[0] < uint64(len(d.procs))) {
			return false
		}
	default:
		if !d.require(t.p != NoProc) {
			return false
		}
	}
	if !d.require(g != NoSlot || layout.mayLackGoroutine) {
		return false
	}
	e := d.emit(t, layout.kind, g)
	if layout.value > 0 {
		e.Value = t.args[layout.value-1]
	}
	if layout.name > 0 {
		e.Name = d.name(t.args[layout.name-1]).name
	}
	if layout.stack > 0 {
		e.Stack = d.stack(t.args[layout.stack-1])
	}
	switch layout.kind {
	case SweepActive:
		e.P = Proc(t.args[0])
	case StopTheWorldBegin:
		d.stopReasons[g] = e.Name
	case StopTheWorldEnd:
		e.Name = d.stopReasons[g]
		delete(d.stopReasons, g)
	case TaskBegin:
		e.Detail = d.out.addDetail(Detail{Parent: t.args[1]})
	case Log:
		e.Detail = d.out.addDetail(Detail{Message: d.text(t.args[2])})
	}
	return true
}
