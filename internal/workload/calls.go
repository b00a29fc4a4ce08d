package workload

import (
	"regexp"

	"github.com/pitstop/pitstop/internal/report"
)

// RanFlag is the type of a package-level variable that is added to the user's code, to note
// that a line has run. A workload that runs tests first keeps it set meanwhile, and then clears it.
const RanFlag = "struct{ PitstopRan bool }"

const callsNote = "These are calls that the tests make, and a gain is a gain on those. " +
	"Tests favour small inputs and error paths, so check it on real ones: pitstop bench -new FUNC starts a benchmark."

// CallsOf returns what a report says of the recorded calls among some workloads; nil if there is nothing to say.
func CallsOf(measured []Workload, leftOut []report.LeftOutCalls) *report.Calls {
	calls := &report.Calls{Note: callsNote, LeftOut: leftOut}
	listed := map[*report.MeasuredCalls]bool{} // each GOMAXPROCS has a workload
	for _, w := range measured {
		if row := w.Info().Calls; row != nil && !listed[row] {
			calls.Measured, listed[row] = append(calls.Measured, *row), true
		}
	}
	if len(calls.Measured)+len(calls.LeftOut) == 0 {
		return nil
	}
	return calls
}

// A WrittenCall is a call that a test makes, with its receiver and arguments as Go.
type WrittenCall struct {
	Test string
	Args []WrittenArg
	// Outside, unless it is empty, says how it reaches outside the process.
	Outside string
}

// A WrittenArg is an argument for a test file in the callee's package.
type WrittenArg struct {
	// Source is empty if it cannot be written. Use Text.
	Source string
	// Changed is set if the call changes it.
	Changed bool
}

var importMark = regexp.MustCompile("\x00(\\S+) (\\S+?)\x00")

// Text returns the argument's expression. use imports a package, and returns the name that it then has.
func (a WrittenArg) Text(use func(path, name string) string) string {
	return importMark.ReplaceAllStringFunc(a.Source, func(mark string) string {
		parts := importMark.FindStringSubmatch(mark)
		return use(parts[1], parts[2])
	})
}
