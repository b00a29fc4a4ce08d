package tune

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/pitstop/pitstop/internal/measure"
	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/patch/edit"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rule"
)

// A trial is one fix of one finding, and what became of it. It has an id once it is in the report.
type trial struct {
	report.Trial
	finding report.Finding // at the user's own line
	small   bool           // the finding is too slight to report by itself
	step    patch.Step
	stock   []string // the fix's
	// lead is the yardstick that it should help most, and gain the share of that one's cost which is at stake.
	lead *yardstick
	gain float64
	// stakes has that share for each yardstick.
	stakes map[*yardstick]float64
	// grouped is set once it has been tried with others, and retried where only a group may take it.
	grouped, retried bool
	// reached holds the yardsticks that run the changed code, once it has won.
	reached []*yardstick
	// ratio is new / old of the lead in the goal's unit; 0 before it is measured.
	ratio float64
	// bettered is set where another fix for the same lines won by more.
	bettered bool
}

func (t *trial) change() edit.Change { return t.step.Changes[0] }

func (t *trial) conflicts(other *trial) bool {
	// Two fixes of one finding may touch different lines, and still must not both be made.
	sameFinding := t.Rule == other.Rule && t.finding.Place == other.finding.Place && t.finding.Column == other.finding.Column
	return sameFinding || edit.Conflicts(t.change(), other.change())
}

// isSame reports whether two rounds came up with the same fix.
func (t *trial) isSame(other *trial) bool {
	return t.Rule == other.Rule && t.File == other.File && t.Line == other.Line && t.Summary == other.Summary && t.step.Round != other.step.Round
}

func (t *trial) allocatesLess() bool {
	return slices.ContainsFunc(t.Comparisons, func(c report.Comparison) bool { return c.Unit == report.UnitAllocs && c.Verdict == report.Better })
}

// isInDoubt reports whether a trial was undecided, but leaned to a gain or allocates less.
func (s *session) isInDoubt(t *trial) bool {
	return t.Outcome == report.Undecided && !t.bettered && t.ratio != 0 && (t.ratio < 1-s.Threshold/2 || t.allocatesLess())
}

func (t *trial) settle(outcome report.Outcome, format string, args ...any) {
	t.Outcome, t.Reason = outcome, fmt.Sprintf(format, args...)
}

// fail settles a trial by the gates, of which the last has failed.
func (t *trial) fail(gates []report.Gate) {
	last := gates[len(gates)-1]
	t.Gates = gates
	t.settle(report.Rejected, "the %s gate failed: %s", last.Gate, last.Detail)
}

// needsRisky reports whether a fix must stay out of the patch, however it fares.
func (s *session) needsRisky(t *trial) bool { return t.Grade != string(rule.Safe) && !s.Risky }

// number puts a trial in the report. One that repeats an earlier trial takes its place.
func (s *session) number(t *trial) {
	if t.ID != "" {
		return
	}
	if i := slices.IndexFunc(s.trials, t.isSame); i >= 0 {
		t.ID, s.trials[i] = s.trials[i].ID, t
	} else {
		t.ID, s.trials = strconv.Itoa(len(s.trials)+1), append(s.trials, t)
	}
	t.step.ID = t.ID
}

// compose returns the files that the trials change, with all their edits.
func (s *session) compose(trials []*trial) (patch.Files, error) {
	var steps []patch.Step
	for _, t := range trials {
		steps = append(steps, t.step)
	}
	return patch.Compose(s.originals, steps)
}

// sideWith returns the user's tree with the trials' edits.
func (s *session) sideWith(trials []*trial) (*measure.Side, error) {
	files, err := s.compose(trials)
	if err != nil {
		return nil, err
	}
	overlay := map[string][]byte{}
	for name, text := range files {
		overlay[s.Project.Abs(name)] = text
	}
	return measure.NewSide(s.original.Variant.With(overlay)), nil
}

// editedFiles lists the files that the trials change.
func editedFiles(trials []*trial) []string {
	files := patch.Files{}
	for _, t := range trials {
		maps.Copy(files, t.step.Base)
	}
	return files.Paths()
}

func without(trials []*trial, dropped ...*trial) []*trial {
	return slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return slices.Contains(dropped, t) })
}
