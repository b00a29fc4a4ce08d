package finding

import (
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/profile"
)

// A phase is a kind of work. Where a stack shows several, the greatest counts:
// a system call that the allocator makes is allocation.
type phase uint8

const (
	inCode phase = iota // the user's own instructions
	inLibrary
	inSyscall
	inScheduler
	inAllocation
	inCollection
	phases
)

// Prefixes of the runtime's function names.
var (
	collecting = []string{"gc", "(*gcWork)", "(*gcControllerState)", "bgsweep", "bgscavenge", "sweepone", "(*sweepLocked)", "deductSweepCredit",
		"wbBufFlush", "wbMove", "wbZero", "bulkBarrier", "scanobject", "scanObject", "scanSpan", "markroot", "_GC", "GC"}
	allocating = []string{"mallocgc", "newobject", "newarray", "makeslice", "growslice", "makemap", "makechan"}
	scheduling = []string{"schedule", "park_m", "goexit0", "gopark", "goready", "newproc", "chansend", "chanrecv", "selectgo", "semacquire", "semrelease",
		"notifyList", "wakep", "findRunnable"}
	// inline is what stands in for instructions of the calling function.
	inline = []string{"asyncPreempt", "duffcopy", "duffzero"}
)

func phaseOf(f *profile.Frame) phase {
	switch {
	case f.Pkg == "syscall" || strings.HasPrefix(f.Pkg, "internal/runtime/syscall") || strings.HasPrefix(f.Pkg, "golang.org/x/sys/"):
		return inSyscall
	case f.Pkg != "runtime":
		return inLibrary
	case hasPrefix(f.Func, collecting):
		return inCollection
	case hasPrefix(f.Func, allocating):
		return inAllocation
	case hasPrefix(f.Func, scheduling):
		return inScheduler
	case hasPrefix(f.Func, inline):
		return inCode
	}
	return inLibrary
}

func hasPrefix(name string, prefixes []string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}
