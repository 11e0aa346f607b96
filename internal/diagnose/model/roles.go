package model

import (
	"regexp"
	"slices"
	"strings"

	"github.com/schedscope/schedscope/internal/diagnose/source"
	"github.com/schedscope/schedscope/internal/diagnose/summary"
)

// Role says what goroutines wait for at a site, when it is not a timer that ends the wait.
type Role uint8

const (
	NoRole Role = iota
	// NextItem is a wait for something to do, from another goroutine.
	NextItem
	// Listen is the same from the network.
	Listen
	// Join is a wait for other goroutines to finish something.
	Join
	// Remote is a wait for a server's answer, directly or through a client's own goroutines.
	Remote
	// Dial is a wait for a new connection.
	Dial

	// In the rest, the goroutine has work in hand, and is in a queue of the program's own making.

	Lock
	// Pool is a wait for one of a limited number of slots, which the goroutine then holds for a while.
	Pool
	// Send is a wait for another goroutine to take an item.
	Send
	// Answer is a wait for another goroutine to finish with an item.
	Answer
)

// Queues reports whether the goroutine has work in hand, and is in a queue of the program's own making.
func (r Role) Queues() bool { return r >= Lock }

// KnownPool is a library's pool.
type KnownPool struct {
	// Name says what a caller waits for.
	Name string
	// Settings are the functions and fields that set its size.
	Settings []string
	waits    []string
}

const getConn = "net/http.(*Transport).getConn"

// knownPools has those that are built on another one first.
var knownPools = []KnownPool{
	{"a connection from database/sql's pool", []string{"SetMaxOpenConns"}, []string{"database/sql.(*DB).conn"}},
	{"a connection from pgx's pool", []string{"MaxConns"}, []string{"github.com/jackc/puddle"}},
	{"a connection under the Transport's limit", []string{"MaxConnsPerHost"}, []string{getConn}},
	{
		"a stream on a gRPC connection", []string{"MaxConcurrentStreams"},
		[]string{"google.golang.org/grpc/internal/transport.(*http2Client).NewStream"},
	},
	{"a place in an errgroup", []string{"SetLimit"}, []string{"golang.org/x/sync/errgroup.(*Group).Go"}},
	{"a worker from an ants pool", []string{"NewPool", "NewPoolWithFunc"}, []string{
		"github.com/panjf2000/ants/v2.(*poolCommon).retrieveWorker", "github.com/panjf2000/ants/v2.(*Pool).retrieveWorker",
	}},
	{"a connection from go-redis's pool", []string{"PoolSize"}, []string{
		"github.com/redis/go-redis/v9/internal/pool.(*ConnPool).waitTurn",
		"github.com/redis/go-redis/v9/internal.(*FastSemaphore).Acquire",
	}},
	{
		"a connection from redigo's pool", []string{"MaxActive"},
		[]string{"github.com/gomodule/redigo/redis.(*Pool).waitVacantConn"},
	},
	{"a semaphore", []string{"NewWeighted"}, []string{"golang.org/x/sync/semaphore.(*Weighted).Acquire"}},
	{"a place under the listener's limit", []string{"LimitListener"}, []string{"golang.org/x/net/netutil.(*limitListener)"}},
}

// PoolAt returns the library's pool that a site waits for, or nil.
func (m *Model) PoolAt(site *summary.Site) *KnownPool {
	// Only the frames inside the user's count: a pool's function also calls their driver, or their task.
	inside := site.Stack
	if i := slices.IndexFunc(inside, func(f summary.Frame) bool { return m.Source.Owner(f) == source.User }); i >= 0 {
		inside = inside[:i]
	}
	for i, pool := range knownPools {
		if inside.Has(pool.waits...) &&
			slices.ContainsFunc(knownPools, func(p KnownPool) bool { return p.waitsIn(Caller(inside)) }) {
			return &knownPools[i]
		}
	}
	return nil
}

// waitsIn reports whether a frame is one of the pool's functions, or is in one of its packages or types.
func (p KnownPool) waitsIn(frame summary.Frame) bool {
	return slices.ContainsFunc(p.waits, func(name string) bool {
		rest, ok := strings.CutPrefix(frame.Function, name)
		return ok && (rest == "" || rest[0] == '.' || rest[0] == '/')
	})
}

// connecting are the functions under which a connection is made.
var connecting = []string{
	"net.Dial", "net.(*Dialer).", "net.(*sysDialer).", "crypto/tls.Dial", "crypto/tls.(*Conn).clientHandshake",
	"net/http.(*Transport).dialConn", "database/sql.dsnConnector.Connect", "golang.org/x/crypto/ssh.NewClientConn",
	"google.golang.org/grpc.(*pickerWrapper).pick", "google.golang.org/grpc.(*ClientConn).waitForResolvedAddrs",
	"google.golang.org/grpc.(*addrConn).createTransport",
}

// Connects reports whether a stack is making a connection, as its client.
func Connects(stack summary.Stack) bool {
	// A pool of database/sql calls nothing else of a driver's while it looks for a connection.
	i := slices.IndexFunc(stack, func(f summary.Frame) bool { return f.Function == "database/sql.(*DB).conn" })
	return stack.Has(connecting...) || i > 0 && slices.ContainsFunc(stack[:i], isConnect)
}

func isConnect(frame summary.Frame) bool { return connectName.MatchString(frame.Function) }

var (
	connectName = regexp.MustCompile(`\.Connect$`)
	// A Cond does not say which way items go, so the name of the function that waits has to.
	enqueueName = regexp.MustCompile(`(?i)\.(put|push|add|send|enqueue|submit|write|offer|append|publish)\w*$`)
)

// Role classifies a site, from who wakes it and from its source.
func (m *Model) Role(site *summary.Site) Role {
	role, known := m.roles[site]
	if !known {
		role = m.classify(site)
		m.roles[site] = role
	}
	return role
}

func (m *Model) classify(site *summary.Site) Role {
	switch {
	case !site.Reason.Blocks():
		return NoRole
	case site.Reason == summary.WaitGroup, site.Reason == summary.Coroutine, site.Reason == summary.Lock &&
		awaitsOnce(site.Stack):
		return Join
	case site.Reason == summary.Lock:
		return Lock
	case Connects(site.Stack), site.Stack.Has(getConn) && m.awaitsDials:
		return Dial
	case site.Reason == summary.Network && site.Stack.Has("internal/poll.(*pollDesc).waitWrite"):
		return NoRole
	case site.Reason == summary.Network && SentFirst(site), site.AwaitsServer:
		return Remote
	case site.Reason == summary.Network:
		return Listen
	case !site.Reason.HandsOver():
		return NoRole
	case m.PoolAt(site) != nil:
		return Pool
	}
	return m.classifyHandOver(site)
}

// awaitsOnce reports whether a wait for a lock is that of a sync.Once itself, and not of the function that it runs.
func awaitsOnce(stack summary.Stack) bool {
	i := slices.IndexFunc(stack, func(f summary.Frame) bool { return f.Is("sync.(*Once).") || !source.IsPlumbing(f) })
	return i >= 0 && stack[i].Is("sync.(*Once).")
}

// waitsForDials reports whether net/http's clients wait mostly for new connections, and not for a free one.
// A caller that dials may take whichever comes first, so it goes by the counts.
func (m *Model) waitsForDials() bool {
	dials := 0
	for _, group := range m.Run.Groups {
		if group.Creation.Has("net/http.(*Transport).startDialConnForLocked", "net/http.(*Transport).queueForDial") {
			dials += group.Count
		}
	}
	return 2*dials >= m.Sites.Where(func(site *summary.Site) bool { return site.Stack.Has(getConn) }).Waits().Count
}

func (m *Model) classifyHandOver(site *summary.Site) Role {
	at, wake := Caller(site.Stack), MainWake(site)
	ops := slices.DeleteFunc(m.Source.ChannelOps(at), func(op source.ChannelOp) bool { return op.OnClock() || op.Stops() })
	leftItem := m.Source.Enqueues(at) || m.Source.TakesTicket(at)
	sends := site.Reason == summary.Send || slices.ContainsFunc(ops, func(op source.ChannelOp) bool { return op.Send }) &&
		!slices.ContainsFunc(ops, func(op source.ChannelOp) bool { return op.Used })
	sends = sends || site.Reason == summary.Cond && enqueueName.MatchString(at.Function) && !leftItem
	// In a worker's loop the send of the last result comes before the wait for the next job, but further down.
	asked := SentFirst(site) || m.Source.SendsFirst(at) || leftItem
	switch {
	case wake == nil && m.releasesItself(site, ops):
		return Pool
	case wake == nil:
	case m.isSlot(site, wake, ops, sends):
		return Pool
	case m.isPeer(site, wake) && !sends:
		// At a barrier, or for a shared result, one wakes most of the others. Else they take turns.
		if 2*wake.Count >= (site.Queue.Peak-1)*wake.Runs {
			return Join
		}
	case descends(wake.Group, site.Group) && !sends && site.Woken() <= 2*wake.Group.Count:
		return Join
	case !sends && asked && m.relaysNetwork(wake, site):
		return Remote
	case !sends && m.Source.Owner(at) != source.User && m.HasUserFrame(site) && m.relaysNetwork(wake, site):
		return Listen
	}
	switch {
	case sends:
		return Send
	case asked:
		return Answer
	}
	return NextItem
}

// isPeer reports whether those who wait at a line wake one another. The stages of a pipeline can share a line too,
// in their queue's code, but there each wakes only the next.
func (m *Model) isPeer(site *summary.Site, wake *summary.Wake) bool {
	at := Caller(site.Stack)
	return slices.ContainsFunc(m.wakesBy[site.Group], func(back Wake) bool {
		other := back.Site
		return (other.Group == wake.Group || other.Group == site.Group) && other.Reason == site.Reason &&
			Caller(other.Stack) == at
	})
}

// isSlot reports whether a wait is ended by a goroutine that gives back what it took there itself.
func (m *Model) isSlot(site *summary.Site, wake *summary.Wake, ops []source.ChannelOp, sends bool) bool {
	at, release := Caller(site.Stack), Caller(wake.Stack)
	if !m.HasUserFrame(site) {
		return false // a library's own goroutines wait for work, and not for a slot
	}
	if site.Reason != summary.Cond && wake.Broadcasts() && wake.Count > wake.Runs*3/2 {
		return false // one result, for all who asked
	}
	if !m.isPeer(site, wake) {
		// A slot that is taken before a go statement is given back by the new goroutine, which does so once.
		perSlot := wake.Group.Parent == site.Group && wake.Group.Count >= wake.Count &&
			wake.Group.Count > wake.Group.PeakAlive
		return perSlot && (sends || m.Source.StartsAfter(at))
	}
	if site.Reason == summary.Cond {
		// A pool has one function to take a slot and one to give it back. A barrier has the same for both.
		return at.Function != release.Function
	}
	released := m.Source.ChannelOps(release)
	sameChannel := slices.ContainsFunc(ops, func(op source.ChannelOp) bool {
		return slices.ContainsFunc(released, func(other source.ChannelOp) bool { return other.Channel == op.Channel })
	})
	ownResult := !sends && slices.ContainsFunc(ops, func(op source.ChannelOp) bool { return op.Local })
	if Declared(at) == Declared(release) && len(ops) > 0 {
		return sameChannel && !ownResult // or else it is a pipeline of like stages, or a recursion that joins
	}
	return Declared(at) != Declared(release) || !wake.Broadcasts()
}

// releasesItself reports whether the function that sends on a channel also receives from it, as it does a semaphore.
func (m *Model) releasesItself(site *summary.Site, ops []source.ChannelOp) bool {
	return len(ops) == 1 && m.Source.Undoes(Caller(site.Stack), ops[0])
}

// relaysNetwork reports whether a waker spends its time reading a socket, as the reader of a client does.
func (m *Model) relaysNetwork(wake *summary.Wake, site *summary.Site) bool {
	reads := m.sitesOf[wake.Group].Where(func(read *summary.Site) bool {
		return read.Reason == summary.Network && !SentFirst(read)
	})
	return wake.Group != site.Group && 2*reads.Waits().Count >= wake.Runs && 2*reads.Queue().Total >= site.Queue.Occupied
}

func descends(group, ancestor *summary.Group) bool {
	for parent := group.Parent; parent != nil; parent = parent.Parent {
		if parent == ancestor {
			return true
		}
	}
	return false
}
