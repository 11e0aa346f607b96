package exectrace

// Each method here applies one type of event, and returns as decoder.apply does.

// nextOnProc returns the P that t's event starts with, if the sequence number after it makes the event its next.
func (d *decoder) nextOnProc(t *thread) *proc {
	if id := t.args[0]; id < uint64(len(d.procs)) && d.procs[id].seq+1 == d.seqBase+t.args[1] {
		return &d.procs[id]
	}
	return nil
}

// procStart also waits until the thread's last P has been stolen. args: P, sequence.
func (d *decoder) procStart(t *thread) bool {
	p := d.nextOnProc(t)
	if p == nil || p.state != procIdle || t.p != NoProc || !d.require(t.id != wireNoThread) {
		return false
	}
	*p = proc{seq: p.seq + 1, state: procRunning}
	t.p = Proc(t.args[0])
	d.emit(t, ProcStart, t.g)
	return true
}

func (d *decoder) procStop(t *thread) bool {
	if !d.require(t.p != NoProc && (d.procs[t.p].state == procRunning || d.procs[t.p].state == procSyscall)) {
		return false
	}
	d.procs[t.p].state = procIdle
	d.emit(t, ProcStop, t.g)
	t.p = NoProc
	return true
}

// args: P, sequence, the thread that had it.
func (d *decoder) procSteal(t *thread) bool {
	p, id := d.nextOnProc(t), Proc(t.args[0])
	if p == nil || p.state != procSyscall && p.state != procAbandoned {
		return false
	}
	if p.state == procAbandoned { // it has already stopped, or was never seen to start
		e := d.emit(t, ProcStatus, t.g)
		e.P, e.To = id, Idle
	} else {
		victim := d.threads[t.args[2]]
		if !d.require(victim != nil && victim.p == id) {
			return false
		}
		victim.p = NoProc
		d.emit(t, ProcStop, t.g).P = id
	}
	*p = proc{seq: p.seq + 1, state: procIdle}
	return true
}

// args: P, state.
func (d *decoder) procStatus(t *thread) bool {
	if !d.require(t.args[0] < maxProcs && t.args[1] > 0 && t.args[1] <= uint64(procAbandoned)) {
		return false
	}
	id, state := Proc(t.args[0]), procState(t.args[1])
	for len(d.procs) <= int(id) {
		d.procs = append(d.procs, proc{})
	}
	p, holder := &d.procs[id], t
	// A thief writes the status of a P that it is about to steal, without knowing who has it. The decoder knows.
	if state == procAbandoned && p.state == procSyscall {
		state, holder = procSyscall, d.holderOf(id)
	}
	if !d.require(holder != nil && (p.state == procUnknown || p.state == state)) {
		return false
	}
	*p = proc{seq: d.seqBase, state: state}
	e := d.emit(t, ProcStatus, holder.g)
	e.P, e.Thread, e.To = id, Thread(holder.id), Idle
	if state == procRunning || state == procSyscall {
		e.To = Running
		if holder.id != wireNoThread {
			holder.p = id
		}
	}
	return true
}

func (d *decoder) holderOf(p Proc) *thread {
	for _, t := range d.threads {
		if t.p == p {
			return t
		}
	}
	return nil
}
