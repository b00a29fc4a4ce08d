package tune

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/patch/edit"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rule"
)

// findCandidates makes a trial of each fix of each finding, the largest expected gain first.
func (r *round) findCandidates() error {
	for _, f := range r.result.Findings {
		if !r.selection.Allows(f.Cause) || f.Match == nil {
			continue
		}
		if len(f.Match.Fixes) > 0 && !filepath.IsLocal(f.File) {
			if !f.Small {
				r.Report.Warn("%s is in another module of the workspace, so its fixes are not tried. Run tune in the workspace's root.", f.File)
			}
			continue
		}
		lead, stakes := r.leadOf(f)
		for _, fix := range f.Match.Fixes {
			t, err := r.newTrial(f, fix)
			if err != nil {
				return err
			}
			if t.lead, t.gain, t.stakes = lead, stakes[lead], stakes; lead != nil && t.Diff != "" && r.isWorthTrying(t) {
				r.candidates = append(r.candidates, t)
			}
		}
	}
	slices.SortStableFunc(r.candidates, func(a, b *trial) int { return cmp.Compare(b.gain, a.gain) })
	return nil
}

// leadOf chooses the yardstick in which a finding has most at stake; an unfit one only if there is no other.
func (r *round) leadOf(f finding.Finding) (lead *yardstick, stakes map[*yardstick]float64) {
	const (
		// An allocation also costs time in the collector, which a CPU profile does not show at its line.
		timeOfAllocation = 0.1
		doubt            = 2 // samples
		// A workload that uses every core feels every neighbour, so it is slower to give a verdict.
		concurrent = 0.6
	)
	unit, best, stakes := r.profiledUnit(), 0.0, map[*yardstick]float64{}
	for _, share := range f.Shares {
		y := r.profiled[slices.IndexFunc(r.profiled, func(y *yardstick) bool { return y.recording == share.Workload })]
		stake := share.Share
		switch {
		case share.Unit == unit:
		case unit == report.UnitTime && (share.Unit == report.UnitAllocs || share.Unit == report.UnitBytes):
			stake *= timeOfAllocation
		default:
			continue
		}
		// Shares that rest on few samples are the likeliest to be too high, and long operations make slow trials.
		score := stake * share.Samples / (share.Samples + doubt) / (1 + y.PerOp.Seconds())
		if r.result.IsConcurrent(y.recording) {
			score *= concurrent
		}
		if y.unfit != "" {
			score /= 1e6
		}
		if stakes[y] = max(stakes[y], stake); score > best {
			lead, best = y, score
		}
	}
	return lead, stakes
}

// isWorthTrying turns down a fix that an earlier round tried, unless it lost
// only for being small or second best, and has clearly more at stake now.
// One that was left in doubt by itself may still join a group.
func (r *round) isWorthTrying(t *trial) bool {
	i := slices.IndexFunc(r.trials, t.isSame)
	if i < 0 {
		return true
	}
	switch earlier := r.trials[i]; earlier.Outcome {
	case report.Untried:
		return true
	case report.NoGain, report.Undecided:
		if earlier.bettered || t.gain >= 2*earlier.gain {
			return true
		}
		t.retried = r.isInDoubt(earlier) && !earlier.grouped
		return t.retried
	}
	return false
}

// newTrial leaves Diff empty where the edit cannot be made.
func (r *round) newTrial(f finding.Finding, fix rule.Fix) (*trial, error) {
	t := &trial{finding: r.inOriginal(f.Finding), small: f.Small, stock: fix.Stock, step: patch.Step{Round: r.index, Base: patch.Files{}}}
	t.Trial = report.Trial{Rule: f.Cause, File: f.File, Line: t.finding.Line, Grade: string(fix.Grade), Summary: fix.Summary, Check: fix.Check}
	var change edit.Change
	for _, imp := range fix.Change.Imports {
		imp.File = r.Project.Rel(imp.File)
		change.Imports = append(change.Imports, imp)
	}
	for _, e := range fix.Change.Edits {
		path := e.File
		e.File = r.Project.Rel(path)
		change.Edits = append(change.Edits, e)
		if r.originals[e.File] == nil {
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			r.originals[e.File] = text
		}
		if t.step.Base[e.File] = r.base.Variant.Files[path]; t.step.Base[e.File] == nil {
			t.step.Base[e.File] = r.originals[e.File]
		}
	}
	t.step.Changes = []edit.Change{change}
	// The diff is against the user's own text, unless it needs an earlier fix.
	for _, old := range []patch.Files{r.originals, t.step.Base} {
		if files, err := patch.Compose(old, []patch.Step{t.step}); err == nil {
			t.Diff = patch.Diff(old, files)
			break
		}
	}
	return t, nil
}
