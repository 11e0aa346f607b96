package exectrace

// Each method here applies one type of event, and returns as decoder.apply does.

// move emits a change of g's state.
func (d *decoder) move(t *thread, kind Kind, slot Slot, to State) *Event {
	g := &d.goroutines.slots[slot]
	e := d.emit(t, kind, slot)
	e.From, e.To = g.state, to
	g.state = to
	return e
}

// claim finds the goroutine and sequence number that t's event starts with.
// If that goroutine is in the state and the event is its next, claim counts the event. Otherwise it returns NoSlot.
func (d *decoder) claim(t *thread, state State) Slot {
	slot := d.goroutines.find(t.args[0])
	g := &d.goroutines.slots[slot]
	if g.state != state || g.seq+1 != d.seqBase+t.args[1] {
		return NoSlot
	}
	g.seq++
	return slot
}

// has reports whether t has a P, and a goroutine in this state.
func (d *decoder) has(t *thread, state State) bool {
	return t.p != NoProc && d.goroutines.slots[t.g].state == state
}

func (d *decoder) addGoroutine(id uint64, state State) Slot {
	slot := d.goroutines.add(id, state, d.seqBase)
	d.out.slots = len(d.goroutines.slots)
	return slot
}

// args: goroutine, its stack, the creator's stack.
func (d *decoder) goCreate(t *thread, state State) bool {
	if !d.require(t.p != NoProc && d.goroutines.find(t.args[0]) == NoSlot) {
		return false
	}
	e := d.move(t, GoCreate, d.addGoroutine(t.args[0], NotExist), state)
	e.Stack = d.stack(t.args[1])
	e.By, e.ByStack = t.g, d.stack(t.args[2])
	if state == Waiting {
		e.Reason = Coroutine
	}
	return true
}

// args: goroutine, sequence.
func (d *decoder) goStart(t *thread) bool {
	slot := d.claim(t, Runnable)
	if slot == NoSlot || !d.require(t.p != NoProc && t.g == NoSlot) {
		return false
	}
	d.move(t, GoStart, slot, Running)
	t.g = slot
	return true
}

// args: goroutine, sequence, the waker's stack.
func (d *decoder) goUnblock(t *thread) bool {
	slot := d.claim(t, Waiting)
	if slot == NoSlot {
		return false
	}
	e := d.move(t, GoUnblock, slot, Runnable)
	e.By, e.ByStack = t.g, d.stack(t.args[2])
	return true
}

// args: reason, stack.
func (d *decoder) goBlock(t *thread) bool {
	if !d.require(d.has(t, Running)) {
		return false
	}
	word := d.name(t.args[0])
	e := d.move(t, GoBlock, t.g, Waiting)
	e.Name, e.Stack = word.name, d.stack(t.args[1])
	e.Reason = d.interner.reasons[e.Stack].refine(word.block)
	t.g = NoSlot
	return true
}

// args: reason, stack.
func (d *decoder) goStop(t *thread) bool {
	if !d.require(d.has(t, Running)) {
		return false
	}
	word := d.name(t.args[0])
	e := d.move(t, GoStop, t.g, Runnable)
	e.Name, e.Stack = word.name, d.stack(t.args[1])
	e.Reason = word.stop
	t.g = NoSlot
	return true
}

func (d *decoder) goDestroy(t *thread) bool {
	if !d.require(d.has(t, Running)) {
		return false
	}
	d.exit(t)
	return true
}

func (d *decoder) exit(t *thread) *Event {
	e := d.move(t, GoExit, t.g, NotExist)
	d.goroutines.remove(t.g)
	t.g = NoSlot
	return e
}

// goSwitch makes three events of a coroutine switch. args: the next goroutine, its sequence.
func (d *decoder) goSwitch(t *thread) bool {
	if !d.require(d.has(t, Running)) {
		return false
	}
	next := d.claim(t, Waiting)
	if next == NoSlot {
		return false
	}
	unblock := d.move(t, GoUnblock, next, Runnable)
	unblock.By, unblock.Reason = t.g, Coroutine
	if t.wireType == wireGoSwitchDestroy {
		d.exit(t).Reason = Coroutine
	} else {
		d.move(t, GoBlock, t.g, Waiting).Reason = Coroutine
	}
	d.move(t, GoStart, next, Running).Reason = Coroutine
	t.g = next
	return true
}

// goStatus may speak for another thread, if the goroutine is in a syscall. args: goroutine, thread, state, stack.
func (d *decoder) goStatus(t *thread) bool {
	if !d.require(t.args[2] > 0 && t.args[2] < uint64(len(wireGoStates))) {
		return false
	}
	state, slot := wireGoStates[t.args[2]], d.goroutines.find(t.args[0])
	holder := t
	if state == Syscall {
		holder = d.thread(t.args[1])
	}
	onThread := (state == Running || state == Syscall) && holder.id != wireNoThread
	if slot == NoSlot {
		if !d.require(d.generations == 1) {
			return false
		}
		slot = d.addGoroutine(t.args[0], Undetermined)
	} else if !d.require(d.goroutines.slots[slot].state == state && (!onThread || holder.g == slot)) {
		return false
	}
	d.goroutines.slots[slot].seq = d.seqBase
	if onThread {
		holder.g = slot
	}
	e := d.move(t, GoStatus, slot, state)
	e.Thread = Thread(holder.id)
	if state != Running {
		e.P = NoProc
	}
	if t.wireType == wireGoStatusStack {
		e.Stack = d.stack(t.args[3])
	}
	if state == Waiting {
		e.Reason = d.interner.reasons[e.Stack].implied
	}
	return true
}

// args: the P's sequence, stack.
func (d *decoder) syscallBegin(t *thread) bool {
	if !d.require(d.has(t, Running) && d.procs[t.p].seq+1 == d.seqBase+t.args[0]) {
		return false
	}
	d.procs[t.p] = proc{seq: d.seqBase + t.args[0], state: procSyscall}
	d.move(t, GoSyscallBegin, t.g, Syscall).Stack = d.stack(t.args[1])
	return true
}

func (d *decoder) syscallEnd(t *thread) bool {
	if !d.require(d.has(t, Syscall) && d.procs[t.p].state == procSyscall) {
		return false
	}
	d.procs[t.p].state = procRunning
	d.move(t, GoSyscallEnd, t.g, Running)
	return true
}

// syscallEndBlocked waits until the P that the thread lost has been stolen.
func (d *decoder) syscallEndBlocked(t *thread) bool {
	if t.p != NoProc && d.procs[t.p].state == procSyscall || !d.require(d.goroutines.slots[t.g].state == Syscall) {
		return false
	}
	d.move(t, GoSyscallEnd, t.g, Runnable)
	t.g = NoSlot
	return true
}

// callbackBegin gives a goroutine to a C thread that calls into Go. args: goroutine.
func (d *decoder) callbackBegin(t *thread) bool {
	if !d.require(t.id != wireNoThread && t.g == NoSlot && d.goroutines.find(t.args[0]) == NoSlot) {
		return false
	}
	t.g = d.addGoroutine(t.args[0], NotExist)
	d.move(t, GoCreate, t.g, Syscall)
	return true
}

// callbackEnd also gives up the thread's P, which has no event of its own.
func (d *decoder) callbackEnd(t *thread) bool {
	if !d.require(d.goroutines.slots[t.g].state == Syscall && (t.p == NoProc || d.procs[t.p].state == procSyscall)) {
		return false
	}
	if t.p != NoProc {
		d.procs[t.p].state = procAbandoned
		d.emit(t, ProcStop, t.g)
	}
	d.exit(t)
	t.p = NoProc
	return true
}
