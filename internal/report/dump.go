package report

// Dump is what goroutine dumps show. Its counts are of the latest.
type Dump struct {
	// Dumps is the number that were read. With more than one, the first and the last are compared.
	Dumps int `json:"dumps"`
	// Reason is why the runtime printed it, as in "SIGQUIT: quit".
	Reason string `json:"reason,omitempty"`
	// Roles has the number of goroutines in each role. They add up to all in the dump.
	Roles []RoleCount `json:"roles"`
	// Groups has the roots first, then their victims, then the rest by size.
	Groups []StackGroup `json:"groups"`
	// GroupsDropped counts the smallest ones, which are not listed.
	GroupsDropped int `json:"groups_dropped,omitempty"`
}

// Role is the part that goroutines have in a dump.
type Role string

const (
	RootRole    Role = "root"    // a finding is about them
	VictimRole  Role = "victim"  // they wait for a root
	ActiveRole  Role = "active"  // they run, or are about to
	WaitingRole Role = "waiting" // in the middle of some work
	IdleRole    Role = "idle"    // for work to come
	RuntimeRole Role = "runtime"
)

// Roles lists them in the order of their interest.
var Roles = []Role{RootRole, VictimRole, ActiveRole, WaitingRole, IdleRole, RuntimeRole}

// RoleCount is a number of goroutines.
type RoleCount struct {
	Role  Role `json:"role"`
	Count int  `json:"count"`
}

// StackGroup is the goroutines that have one stack and wait for one thing.
type StackGroup struct {
	// ID counts from 1.
	ID    int  `json:"id"`
	Role  Role `json:"role"`
	Count int  `json:"count"`
	// Earlier is the number with this stack in the first dump, if there are two and no other group has the stack.
	Earlier *int `json:"earlier,omitempty"`
	// Unmoved is how many of them are at the same place in both.
	Unmoved int `json:"unmoved,omitempty"`
	// Does is what they do, as in "waiting for Store.mu".
	Does string `json:"does"`
	// Minutes is the longest wait that the runtime states. It may overstate, or be absent after a long wait.
	Minutes  int      `json:"minutes,omitempty"`
	Location Location `json:"location,omitzero"`
	Endpoint string   `json:"endpoint,omitempty"`
	Holds    []string `json:"holds,omitempty"`
	WaitsFor []Wait   `json:"waits_for,omitempty"`
	// Goroutines has the IDs of the first few.
	Goroutines []int64    `json:"goroutines,omitempty"`
	Stack      []Location `json:"stack"`
	CreatedBy  Location   `json:"created_by,omitzero"`
}

// Basis says how it is known that one group waits for another.
type Basis string

const (
	FromDump   Basis = "dump"   // proved by addresses or goroutine IDs
	FromSource Basis = "source" // inferred from the code on the stacks
	FromNames  Basis = "guess"  // guessed from the names of functions
)

// Wait is an edge of the wait graph.
type Wait struct {
	Group int   `json:"group"`
	Basis Basis `json:"basis"`
}

// GroupChange is the number of goroutines with one stack in each of two dumps.
type GroupChange struct {
	Location Location `json:"location,omitzero"`
	Does     string   `json:"does"`
	Old      int      `json:"old"`
	New      int      `json:"new"`
	// Unmoved is how many are there in both. It is set if the dumps are of one process, and have IDs.
	Unmoved *int `json:"unmoved,omitempty"`
}
