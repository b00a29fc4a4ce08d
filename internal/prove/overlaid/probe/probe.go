// Package probe counts the blocks that instrumented code executes. It imports
// nothing, so that any package can import it. Its counts need not be exact, so
// it takes no lock.
package probe

// Most is the number of blocks that can be told apart.
const Most = 1 << 17

// A Hook is told the number of a block.
type Hook func(id int)

var (
	// Counts holds how often each block was executed.
	Counts [Most]uint32
	// First, if set, is called on a block's first execution, and nothing more is counted.
	First Hook
	// Steps counts executions. Spent, if set, is called for each beyond Limit.
	Steps, Limit int
	Spent        Hook
	// Paused stops the counting. The harness itself executes blocks of the standard library.
	Paused bool
)

// Hit records that a block is executed.
//
//go:norace
func Hit(id int) {
	if Paused {
		return
	}
	if First != nil {
		if Counts[id] == 0 {
			Counts[id] = 1
			First(id)
		}
		return
	}
	Counts[id]++
	Steps++
	if Steps > Limit && Spent != nil {
		Spent(id)
	}
}

// The outcomes of a condition, as offsets from its number.
const (
	failed = iota
	held
	onBound // the sides of a comparison were equal
	Outcomes
)

// Test records the outcome of a condition, and returns it. It is no step.
//
//go:norace
func Test(id int, atBound, holds bool) bool {
	if Paused || First != nil {
		return holds
	}
	switch {
	case atBound:
		Counts[id+onBound] = 1
	case holds:
		Counts[id+held] = 1
	default:
		Counts[id+failed] = 1
	}
	return holds
}
