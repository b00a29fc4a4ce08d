package verdict

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// precedence is the order in which the words are tried. The first that holds is the verdict.
var precedence = []report.Verdict{report.Refused, report.Worse, report.Unproven, report.Better, report.Inconclusive, report.Same}

// Word returns the one word on the change that a report of compare or tune judges.
// A word that r already has, for what its gates and rows do not show, counts as one that holds.
func Word(r *report.Report) report.Verdict {
	holding := []report.Verdict{r.Verdict}
	if g := report.Obstacle(r.Gates, r.Options.Allow); g != nil && g.Status == report.Failed {
		holding = append(holding, report.Refused)
	} else if g != nil {
		holding = append(holding, report.Unproven)
	}
	units := append(strings.Split(r.Options.FailOn, ","), cmp.Or(r.Options.Goal, report.UnitTime))
	for _, c := range r.Comparisons {
		if slices.Contains(units, c.Unit) {
			holding = append(holding, c.Verdict)
		}
	}
	if r.Command == "tune" && r.Patch == "" {
		holding = append(holding, ofEmptyPatch(r.Trials))
	}
	return first(holding...)
}

// first returns the word that takes precedence. Where there is none, nothing was measured.
func first(words ...report.Verdict) report.Verdict {
	for _, word := range precedence {
		if slices.Contains(words, word) {
			return word
		}
	}
	return report.Inconclusive
}

// ofEmptyPatch is same, unless a fix was left out only for a doubt that could be settled.
func ofEmptyPatch(trials []report.Trial) report.Verdict {
	words := []report.Verdict{report.Same}
	for _, t := range trials {
		switch {
		case t.Setting != "": // advice, and never part of the patch
		case t.Outcome == report.NotProven:
			words = append(words, report.Unproven)
		case t.Outcome == report.Undecided:
			words = append(words, report.Inconclusive)
		}
	}
	return first(words...)
}

// holdGatesAgainst gives a reason for exit status 1 for the gate that failed, or else for each that left something unchecked.
func holdGatesAgainst(out *report.Report, gates []report.Gate, allow []string) {
	if g := report.Obstacle(gates, allow); g != nil && g.Status == report.Failed {
		first, _, _ := strings.Cut(g.Detail, "\n")
		out.Fail("The %s gate failed: %s", g.Gate, first)
		return
	}
	for _, g := range report.Allow(gates, allow) {
		if !g.Incomplete() || g.Allowed {
			continue
		}
		first, _, _ := strings.Cut(g.Detail, "\n")
		out.Fail("The %s gate is %s: %s", g.Gate, g.Status, first)
	}
}
