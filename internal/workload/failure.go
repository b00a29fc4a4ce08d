package workload

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

// Patience is the least time that a process is given to end.
const Patience = 20 * time.Second

// A Failure is a workload that failed, panicked, hung or reported nothing.
type Failure struct {
	Name    string
	How     string // a verb phrase: "panicked"
	Why     string // the line or two of its output that say why
	Skipped bool   // it chose not to run
	// Output and Advice are for the error, if no other workload is left.
	Output, Advice string
}

func (f *Failure) Error() string {
	if f.Why == "" {
		return f.Name + " " + f.How
	}
	return f.Name + " " + f.How + ": " + f.Why
}

// LeftOut is the warning for a run that goes on without the workload.
func (f *Failure) LeftOut() string {
	return f.Name + " is left out: it" + strings.TrimPrefix(f.Error(), f.Name) + "."
}

// Problem is the error for a run that cannot go on without the workload.
func (f *Failure) Problem() error {
	return problem.New("%v", f).Showing(f.Output).Advise("%s", cmp.Or(f.Advice, "Mend that first."))
}

// AsFailure returns the Failure in err, or nil.
func AsFailure(err error) *Failure {
	failure, _ := errors.AsType[*Failure](err)
	return failure
}

var crashLine = regexp.MustCompile(`(?m)\b(?:panic|fatal error): .*`)

// Crashed reports whether a process hung, panicked or was killed. Other failing
// statuses may be a program's answer, as with grep.
func Crashed(res proc.Result) bool {
	const panicStatus = 2
	if res.TimedOut || res.ExitCode < 0 {
		return true
	}
	return res.ExitCode == panicStatus && crashLine.MatchString(res.Output())
}

// FailureOf describes a process that did not end as it should.
func FailureOf(name string, res proc.Result) *Failure {
	output := strings.TrimSpace(res.Output())
	f := &Failure{Name: name, Output: output}
	crash := crashLine.FindString(output)
	switch {
	case res.TimedOut:
		f.How = fmt.Sprintf("hung, or is too slow for this -budget, and was stopped after %v", res.Wall.Round(time.Second))
	case res.OK():
		f.How = "exited with status 0, unlike its first run"
	case crash != "":
		f.How, f.Why = "panicked", problem.Excerpt(crash, 1)
	case res.ExitCode < 0:
		f.How = "was ended by a signal"
	default:
		lastLine := output[strings.LastIndexByte(output, '\n')+1:]
		f.How, f.Why = fmt.Sprintf("failed with exit status %d", res.ExitCode), problem.Excerpt(lastLine, 1)
	}
	return f
}

// Unbuilt returns the failure of an optional group whose target does not build, and nil for any other error.
func (g *Group) Unbuilt(err error) *Failure {
	broken, ok := errors.AsType[*binaries.BuildError](err)
	if !ok || !g.Optional {
		return nil
	}
	return &Failure{Name: g.Name, How: "does not build", Why: broken.First(), Output: broken.Output, Skipped: true}
}

// A SideFailure is a workload that failed, or did not build, on one side.
type SideFailure struct {
	Side int
	Err  error
}

func (f *SideFailure) Error() string { return f.Err.Error() }

func (f *SideFailure) Unwrap() error { return f.Err }

// SideName is "old" or "new".
func (f *SideFailure) SideName() string { return [...]string{Old: "old", New: "new"}[f.Side] }

// OnSide turns a fault of the user's code into a SideFailure. Other errors pass through.
func OnSide(side int, err error) error {
	_, broken := errors.AsType[*binaries.BuildError](err)
	if broken || AsFailure(err) != nil {
		return &SideFailure{Side: side, Err: err}
	}
	return err
}
