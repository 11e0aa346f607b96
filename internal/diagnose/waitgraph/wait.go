package waitgraph

import (
	"regexp"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/callstack"
	"github.com/schedscope/schedscope/internal/diagnose/dump"
	"github.com/schedscope/schedscope/internal/diagnose/held"
)

type waitKind uint8

const (
	running waitKind = iota
	inSyscall
	asleep
	onNetwork
	onOther

	onMutex
	onReadLock
	// onReaders is the first writer of an RWMutex. The writers after it are onMutex.
	onReaders
	onSlot
	onPool

	onSend
	onReceive
	onSelect
	// onChannel is any of those three, where a profile does not say which.
	onChannel
	onWaitGroup
	onCond
	// forever is a nil channel, or a select with no cases.
	forever
)

func (k waitKind) isLock() bool { return k == onMutex || k == onReadLock || k == onReaders }

// hasHolder reports whether the wait is for something that another goroutine has.
func (k waitKind) hasHolder() bool { return k.isLock() || k == onSlot || k == onPool }

type wait struct {
	kind waitKind
	// woken is set for a goroutine that is still in a lock's code, but can run.
	woken   bool
	address uint64
	// forWorker is set if the slot is a worker of a pool.
	forWorker bool
	// frame is the call that waits, outside the packages that implement the wait, and ops are its operations.
	frame int
	ops   []*held.Op
}

// onPeer reports whether only another goroutine, or a timer behind a channel, can end the wait.
func (w wait) onPeer() bool { return w.kind >= onMutex && !w.woken }

func (w wait) object() *held.Object {
	if len(w.ops) == 0 {
		return nil
	}
	return w.ops[0].Object()
}

func (w wait) sends() bool {
	return w.kind == onSend || slices.ContainsFunc(w.ops, func(op *held.Op) bool { return op.Kind == held.Send })
}

// callKinds has the calls that say what a goroutine waits for. The outermost of those at the top of a stack counts.
var callKinds = map[string]waitKind{
	"runtime.chansend": onSend, "runtime.chanrecv": onReceive, "runtime.selectgo": onSelect, "runtime.block": forever,
	"time.Sleep": asleep, "internal/poll.runtime_pollWait": onNetwork,
	"sync.(*Mutex).Lock": onMutex, "sync.(*Mutex).lockSlow": onMutex, "internal/sync.(*Mutex).lockSlow": onMutex,
	"sync.(*RWMutex).RLock": onReadLock, "sync.(*RWMutex).Lock": onReaders,
	"sync.(*WaitGroup).Wait": onWaitGroup, "sync.(*Cond).Wait": onCond,
	"database/sql.(*DB).conn":                         onPool,
	"golang.org/x/sync/semaphore.(*Weighted).Acquire": onSlot,
	"golang.org/x/sync/errgroup.(*Group).Go":          onSlot,
}

var stateKinds = map[string]waitKind{
	"running": running, "runnable": running, "preempted": running, "copystack": running,
	"GC assist wait": running, "GC assist marking": running,
	"syscall": inSyscall, "sleep": asleep, "IO wait": onNetwork,
	"chan send": onSend, "chan receive": onReceive, "select": onSelect, dump.Parked: onChannel,
	"chan send (nil chan)": forever, "chan receive (nil chan)": forever, "select (no cases)": forever,
}

// remoteCalls are where a client waits on a channel for what a server will send.
var remoteCalls = []string{
	"net/http.(*persistConn).roundTrip",
	"net/http.(*Transport).getConn",
	"net/http.(*http2ClientConn).roundTrip",
	"net/http.(*http2ClientConn).RoundTrip",
	"net/http/internal/http2.(*ClientConn).roundTrip",
	"golang.org/x/net/http2.(*ClientConn).",
	"google.golang.org/grpc/internal/transport.(*ClientStream).waitOnHeader",
	"google.golang.org/grpc/internal/transport.(*Stream).waitOnHeader",
	"google.golang.org/grpc/internal/transport.(*recvBufferReader).",
	"net.(*Resolver).lookupIPAddr",
}

var pipeWrites = []string{"io.(*pipe).write", "io.(*pipe).Write"}

// functionName drops the vendor directory that starts a name before Go had modules.
func functionName(frame callstack.Frame) string {
	if _, name, vendored := strings.Cut(frame.Function, "/vendor/"); vendored {
		return name
	}
	return frame.Function
}

// ownLock matches the methods of a program's wrapper of a Mutex, whose source may be missing.
var ownLock = regexp.MustCompile(`Mutex\)\.R?Lock$`)

func (g *graph) implementsWait(frame callstack.Frame) bool {
	_, known := callKinds[functionName(frame)]
	return known || ownLock.MatchString(frame.Function) || g.placeOf(frame).ImplementsLock() ||
		frame.Is("runtime.", "internal/sync.", "sync.runtime_", "sync.(*rlocker).",
			"golang.org/x/sync/errgroup.(*Group).Wait")
}

func (g *graph) waitOf(member *dump.Goroutine, s *shape) wait {
	kind, known := stateKinds[member.State]
	if !known {
		kind = onOther
	}
	parked := kind != running && kind != inSyscall
	var called waitKind
	for _, frame := range member.Stack {
		if !g.implementsWait(frame) {
			break
		}
		// A later writer, and a Cond that has been signalled, wait for a Mutex inside.
		if k, ok := callKinds[functionName(frame)]; ok && called != onMutex {
			called = k
		}
	}
	w := wait{
		kind: kind, frame: slices.IndexFunc(s.stack, func(frame callstack.Frame) bool { return !g.implementsWait(frame) }),
	}
	switch {
	case called.isLock():
		w.kind, w.woken = called, !parked
	case parked && called != running && kind != forever:
		w.kind = called
	}
	if w.frame < 0 {
		return w
	}
	switch caller := s.stack[w.frame : w.frame+1]; {
	case parked && caller.Has(remoteCalls...) && !w.kind.isLock() && !g.isUsers(caller[0]):
		w.kind = onNetwork
	case parked && caller.Has(pipeWrites...):
		w.kind = onSend
	case w.kind == onSlot && caller.Has("github.com/jackc/puddle"):
		w.kind = onPool
	case w.kind == onWaitGroup && caller.Has("golang.org/x/sync/singleflight."): // the first caller holds the key
		w.kind = onMutex
	}
	g.matchOps(&w, s)
	return w
}

var opKinds = map[waitKind][]held.Kind{
	onMutex: {held.Lock}, onReaders: {held.Lock}, onReadLock: {held.RLock}, onSlot: {held.Acquire, held.Go},
	onSend: {held.Send, held.Acquire, held.Release}, onReceive: {held.Receive, held.Acquire, held.Release},
	onSelect:    {held.Send, held.Receive, held.Acquire, held.Release},
	onChannel:   {held.Send, held.Receive, held.Acquire},
	onWaitGroup: {held.Wait}, onCond: {held.Wait, held.Acquire},
}

func (g *graph) matchOps(w *wait, s *shape) {
	for _, op := range g.program.OpsAt(s.places[w.frame]) {
		relocks := op.Kind == held.Lock && w.kind == onReadLock // through RLocker
		if slices.Contains(opKinds[w.kind], op.Kind) || relocks {
			w.ops = append(w.ops, op)
		}
	}
	if i := slices.IndexFunc(w.ops, func(op *held.Op) bool { return op.Kind == held.Acquire }); i >= 0 {
		w.kind = onSlot
		w.ops[0], w.ops[i] = w.ops[i], w.ops[0]
	}
	if w.kind == onChannel && len(w.ops) > 0 {
		switch {
		case len(w.ops) > 1:
			w.kind = onSelect
		case w.sends():
			w.kind = onSend
		default:
			w.kind = onReceive
		}
	}
}

// addressOf returns the address of the lock or the pool that a goroutine waits for, or zero.
func addressOf(member *dump.Goroutine) uint64 {
	const readerSemaphore, writerSemaphore = 12, 8 // their offsets in an RWMutex
	var semaphore uint64
	for i, word := range member.Words {
		switch member.Stack[i].Function {
		case "runtime.semacquire1":
			semaphore = word
		case "internal/sync.(*Mutex).lockSlow", "sync.(*Mutex).lockSlow", "sync.(*Mutex).Lock", "database/sql.(*DB).conn":
			if word != 0 {
				return word
			}
		case "sync.(*RWMutex).RLock":
			return firstAddress(word, semaphore, readerSemaphore)
		case "sync.(*RWMutex).Lock":
			return firstAddress(word, semaphore, writerSemaphore)
		default:
			if !member.Stack[i].Is("runtime.", "sync.", "internal/sync.") {
				return 0
			}
		}
	}
	return 0
}

func firstAddress(receiver, field, offset uint64) uint64 {
	if receiver == 0 && field > offset {
		return field - offset
	}
	return receiver
}
