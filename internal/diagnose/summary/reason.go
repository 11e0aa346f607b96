package summary

// Reason says why a goroutine stopped running.
type Reason uint8

// The reasons from Send on are waits of the program's own making.
const (
	Internal  Reason = iota // the runtime's business, or not recorded
	Started                 // no stop: the site stands for the start of a group's goroutines
	Preempted               // still runnable
	Yielded                 // still runnable, after runtime.Gosched
	GCWait
	GCPause    // no stop: the goroutine stopped the world for the GC
	WorldPause // no stop: it did so for another reason
	Syscall
	Send
	Receive
	Select
	Cond
	Lock // a Mutex or RWMutex
	WaitGroup
	Network
	Sleep
	Coroutine // of iter.Pull
	Forever   // a nil channel or an empty select
)

// Blocks reports whether the program's own code parked the goroutine.
func (r Reason) Blocks() bool { return r >= Send }

// HandsOver reports whether the wait is one by which goroutines pass items.
func (r Reason) HandsOver() bool { return r >= Send && r <= Cond }

// String words the reason to follow "waits".
func (r Reason) String() string {
	return [...]string{
		Internal:   "in the runtime",
		Started:    "to start",
		Preempted:  "for a core",
		Yielded:    "in Gosched",
		GCWait:     "for the GC",
		GCPause:    "for the GC",
		WorldPause: "for the world to restart",
		Syscall:    "in a syscall",
		Send:       "to send",
		Receive:    "to receive",
		Select:     "in a select",
		Cond:       "on a Cond",
		Lock:       "for a lock",
		WaitGroup:  "on a WaitGroup",
		Network:    "for the network",
		Sleep:      "in Sleep",
		Coroutine:  "in an iterator",
		Forever:    "on a nil channel or empty select",
	}[r]
}
