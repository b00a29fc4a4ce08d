package brief

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A Run is what the next command depends on besides the report.
type Run struct {
	// Folder is where the run is stored, if it is.
	Folder string
	// Dir and Arg are the -C and the argument that another command needs to find the run.
	Dir, Arg string
	// Again is the command line after pitstop, or nil if it must not be repeated.
	Again  []string
	Budget time.Duration
	// Remedy is the command that an error suggests.
	Remedy string
}

// nextStep returns a sentence, and the command that follows from it.
func nextStep(r *report.Report, run Run) (advice, command string) {
	isWritten := r.Options != nil && r.Options.Written
	switch {
	case r.Error != "":
		return "Mend what the error names.", cmp.Or(run.Remedy, run.again())
	case r.Run != nil && r.Run.Interrupted:
		return "The run was interrupted. Let it end.", run.again()
	case r.Command == "compare":
		return afterCompare(r, run)
	case r.Command == "tune" && r.Patch != "" && !isWritten:
		return "Write the patch to your files.", run.stored("apply")
	case slices.ContainsFunc(r.Trials, func(t report.Trial) bool { return t.Outcome == report.Withheld && t.Setting == "" }):
		return "Read what to check in the withheld fixes. -risky lets them in.", run.stored("show")
	case r.Command == "diagnose" && len(r.Findings) > 0:
		return "Let the rules try first. After an edit of your own, run compare -prove.", run.command("tune", "-json", "-brief")
	}
	return "Edit a hot line, and have that judged against HEAD.", run.command("compare", "-prove", "-json", "-brief")
}

func afterCompare(r *report.Report, run Run) (advice, command string) {
	switch {
	case r.Verdict == report.Refused:
		return "The change is wrong. Mend what the failed gate shows, and compare again.", run.again()
	case r.Verdict == report.Worse:
		return "The change costs more. Mend it or undo it, and compare again.", run.again()
	case r.Verdict == report.Unproven:
		return "Do what settles each gate, and compare again.", run.again()
	case r.Verdict == report.Inconclusive && run.Budget > 0:
		return "There were too few samples to tell. Give it more time.", run.with("-budget", budget.Format(3*run.Budget))
	case r.Verdict == report.Better && len(r.Gates) == 0 && hasPairs(r):
		return "It is faster, but its behaviour was not checked.", run.with("-prove")
	case r.Verdict == report.Better:
		return "Keep the change. This prints the evidence for a pull request.", run.stored("show", "-markdown")
	}
	return "No gain was shown. See where the time goes.", run.command("diagnose", "-json", "-brief")
}

// hasPairs reports whether pitstop took the samples, and so has code to check.
func hasPairs(r *report.Report) bool {
	return slices.ContainsFunc(r.Comparisons, func(c report.Comparison) bool { return c.Paired })
}

func (run Run) command(words ...string) string {
	if run.Dir != "" {
		words = slices.Insert(words, 1, "-C", run.Dir)
	}
	return line(words)
}

func (run Run) stored(words ...string) string {
	if run.Arg != "" {
		words = append(words, run.Arg)
	}
	return run.command(words...)
}

func (run Run) again() string { return run.with() }

// with repeats the command line with more flags, which go last so that they win.
func (run Run) with(flags ...string) string {
	const longest = 500
	end := slices.Index(run.Again, "--")
	if end < 0 {
		end = len(run.Again)
	}
	if repeated := line(slices.Insert(slices.Clone(run.Again), end, flags...)); run.Again != nil && len(repeated) <= longest {
		return repeated
	}
	return run.stored("show")
}

func line(words []string) string {
	quoted := []string{"pitstop"}
	for _, word := range words {
		quoted = append(quoted, problem.Quote(word))
	}
	return strings.Join(quoted, " ")
}
