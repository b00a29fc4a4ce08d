package report

import (
	"fmt"
	"slices"
)

// A Status is the result of a gate.
type Status string

// The statuses.
const (
	Passed  Status = "passed"
	Failed  Status = "failed"
	Partial Status = "partial" // no fault was found, and something was left unchecked
	Skipped Status = "skipped" // nothing was checked
)

// A Gate is one check that a change keeps the behaviour.
type Gate struct {
	Gate   string `json:"gate"` // build, tests, race, coverage, equivalence, resources or fresh-inputs
	Status Status `json:"status"`
	Detail string `json:"detail"`
	// Witness is a test to paste that shows the difference.
	Witness string `json:"witness,omitempty"`
	// Settle says, in whole sentences, what would settle a gate that left something unchecked.
	Settle string `json:"settle,omitempty"`
	// NothingToCheck marks a gate that was skipped because the change gave it no work.
	NothingToCheck bool `json:"nothing_to_check,omitempty"`
	// Allowed marks a gate that left something unchecked, and that -allow accepted.
	Allowed bool `json:"allowed,omitempty"`
	// Uncompared is this gate's part of Report.Uncompared, which is where the JSON has it.
	Uncompared []Uncompared `json:"-"`
}

// An Uncompared is a changed function that no comparison of behaviour covered.
type Uncompared struct {
	Func   string `json:"func"` // as in Place
	File   string `json:"file"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// SettledBy returns g with a note on what would settle it.
func (g Gate) SettledBy(format string, args ...any) Gate {
	g.Settle = fmt.Sprintf(format, args...)
	return g
}

// Incomplete reports whether the gate left something unchecked, whether or not -allow accepted that.
func (g Gate) Incomplete() bool {
	if g.Status == Skipped {
		return !g.NothingToCheck
	}
	return g.Status == Partial
}

// Allow returns a copy of gates in which those that allow names are marked, if they are incomplete.
func Allow(gates []Gate, allow []string) []Gate {
	marked := slices.Clone(gates)
	for i, g := range marked {
		marked[i].Allowed = g.Incomplete() && slices.Contains(allow, g.Gate)
	}
	return marked
}

// Obstacle returns the gate that keeps a change from being proven, or nil if the gates prove it.
// That is the first that failed, or else the first incomplete one that allow does not name.
func Obstacle(gates []Gate, allow []string) *Gate {
	for i, g := range gates {
		if g.Status == Failed {
			return &gates[i]
		}
	}
	for i, g := range gates {
		if g.Incomplete() && !slices.Contains(allow, g.Gate) {
			return &gates[i]
		}
	}
	return nil
}

// SetGates records the gates of the whole change, what -allow accepted of them, and what they left uncompared.
func (r *Report) SetGates(gates []Gate, allow []string) {
	r.Gates, r.Uncompared = Allow(gates, allow), nil
	for _, g := range gates {
		r.Uncompared = append(r.Uncompared, g.Uncompared...)
	}
}
