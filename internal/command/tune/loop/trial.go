package loop

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/patch/edit"
	"github.com/pitstop/pitstop/internal/propose"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/workload"
)

// A Trial is one proposal, and what became of it. It has an id once it is in the report.
type Trial struct {
	propose.Proposal
	// reached holds the workloads that run the changed code, once it has won.
	reached []workload.Workload
	// ratio is new / old of its workload in the goal's unit; 0 before it is measured.
	ratio float64
	// took is the time that its measurement needed.
	took time.Duration
	// grouped is set once it has been tried with others, and onlyInGroup where it has had its trial alone.
	grouped, onlyInGroup bool
	// outdone is set where it lost its lines to another fix, and not for want of a gain.
	outdone bool
	// awaitedRound is the round that would take it up again, if it was put off.
	awaitedRound int
}

// expectedGain is the share of its workload's cost that the fix could save.
func (t *Trial) expectedGain() float64 { return t.Gains[t.Workload] }

func (t *Trial) conflicts(other *Trial) bool {
	// Two fixes of one finding may touch different lines, and still must not both be made.
	samePlace := t.Finding.Place == other.Finding.Place && t.Finding.Column == other.Finding.Column
	if samePlace && t.Rule == other.Rule {
		return true
	}
	return edit.Conflicts(t.Step.Changes[0], other.Step.Changes[0])
}

// isSame reports whether two rounds came up with the same fix.
func (t *Trial) isSame(other *Trial) bool {
	if t.Step.Round == other.Step.Round || t.isOutside() {
		return false
	}
	sameLine := t.File == other.File && t.Line == other.Line
	return sameLine && t.Rule == other.Rule && t.Summary == other.Summary
}

func (t *Trial) isOutside() bool { return t.Rule == report.Proposed }

func (t *Trial) isSafe() bool { return t.Grade == string(rule.Safe) }

// addedLines is by how many lines the fix makes the code longer.
func (t *Trial) addedLines() int {
	added := 0
	for _, line := range report.DiffLines(t.Diff) {
		switch line.Op {
		case "+":
			added++
		case "-":
			added--
		}
	}
	return added
}

// leastGain is what a rule's fix must gain to be worth its reading: 1% for 20 lines.
// What an outside change is worth is for its author to say.
func (t *Trial) leastGain() float64 {
	const forAnyFix, forALine = 0.005, 0.0005
	if t.isOutside() {
		return 0
	}
	return max(forAnyFix, forALine*float64(t.addedLines()))
}

const budgetSpent = "the budget was spent"

// moreTime is the next step where time ran out before there was an answer.
const moreTime = "Run tune again with a larger -budget, or choose fewer workloads with -bench or by package."

func (t *Trial) settle(outcome report.Outcome, format string, args ...any) {
	t.Outcome, t.Reason, t.Next = outcome, fmt.Sprintf(format, args...), ""
}

// stopAt settles a trial by the gate that stands in its way.
func (t *Trial) stopAt(obstacle report.Gate) {
	if obstacle.Status == report.Failed {
		t.settle(report.Rejected, "the %s gate failed: %s", obstacle.Gate, obstacle.Detail)
		return
	}
	t.settle(report.NotProven, "%s, but the %s gate is %s: %s", t.Reason, obstacle.Gate, obstacle.Status, obstacle.Detail)
	t.Next = strings.TrimSpace(obstacle.Settle + " To keep it unchecked, give -allow " + obstacle.Gate + ".")
}

// fail settles a trial by a gate that failed before the others could run.
func (t *Trial) fail(gate report.Gate) {
	t.Gates = []report.Gate{gate}
	t.stopAt(gate)
}

func failedGate(name, detail string) report.Gate {
	return report.Gate{Gate: name, Status: report.Failed, Detail: detail}
}

// isInDoubt reports whether a trial was undecided, but leaned to a gain or allocates less.
func (l *loop) isInDoubt(t *Trial) bool {
	wasMeasured := t.ratio != 0
	if t.Outcome != report.Undecided || t.outdone || !wasMeasured {
		return false
	}
	allocatesLess := slices.ContainsFunc(t.Comparisons, func(c report.Comparison) bool {
		return c.Unit == report.UnitAllocs && c.Verdict == report.Better
	})
	return allocatesLess || t.ratio < 1-l.Threshold/2
}

// needsRisky reports whether a fix must stay out of the patch, however it fares.
func (l *loop) needsRisky(t *Trial) bool {
	return t.Grade == string(rule.Review) && !t.Provable && !l.Risky
}

// number puts a trial in the report. One that repeats an earlier trial takes its place.
func (l *loop) number(t *Trial) {
	if t.ID != "" {
		return
	}
	if i := slices.IndexFunc(l.trials, t.isSame); i >= 0 {
		t.ID = l.trials[i].ID
		l.trials[i] = t
	} else {
		l.trials = append(l.trials, t)
		t.ID = strconv.Itoa(len(l.trials))
	}
	t.Step.ID = t.ID
}

// Named is "trial 1" or "trials 1, 3".
func Named(trials []*Trial) string {
	var ids []string
	for _, t := range trials {
		ids = append(ids, t.ID)
	}
	if len(ids) == 1 {
		return "trial " + ids[0]
	}
	return "trials " + report.Some(ids)
}

func without(trials []*Trial, dropped ...*Trial) []*Trial {
	return slices.DeleteFunc(slices.Clone(trials), func(t *Trial) bool { return slices.Contains(dropped, t) })
}
