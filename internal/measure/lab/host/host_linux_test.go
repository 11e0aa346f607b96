package host

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"
)

// Page faults stand in for cache misses, which few virtual machines count.
func TestCountEvent(t *testing.T) {
	count, err := countEvent(unix.PERF_TYPE_SOFTWARE, unix.PERF_COUNT_SW_PAGE_FAULTS)
	if _, refused := errors.AsType[Unsupported](err); refused {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	const mappings = 100
	for range mappings {
		page, err := unix.Mmap(-1, 0, 1, unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)
		if err != nil {
			t.Fatal(err)
		}
		page[0] = 1
	}
	if got, err := count(); got < mappings || err != nil {
		t.Errorf("counted %d faults (%v), want at least %d", got, err, mappings)
	}
}
