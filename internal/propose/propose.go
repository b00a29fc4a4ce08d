// Package propose turns findings into changes that are worth a trial. Package
// knobs does the same for settings.
package propose

import (
	"cmp"
	"os"
	"slices"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/patch/edit"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rules"
	"github.com/pitstop/pitstop/internal/workload"
)

// A Proposal is one fix of one finding.
type Proposal struct {
	// Trial has all that is known before it is tried.
	report.Trial
	// Finding stands at the user's own line. It is Small if it is too slight to
	// report by itself, and Reported if it is in the report.
	Finding         report.Finding
	Small, Reported bool
	Step            patch.Step
	// Originals holds the user's text of the files that it edits.
	Originals patch.Files
	// RuleCode is the part of its edit that is tested with the rule.
	RuleCode []string
	// Provable says that its grade is review only for doubts that the gates settle.
	Provable bool

	// Gains is the share of each workload's cost that it could save.
	Gains map[workload.Workload]float64
	// Workload is where that should show best. Invalid, if it is set, says why
	// nothing may be kept on that one's word; it follows the name.
	Workload workload.Workload
	Invalid  string
}

// A Profile is what one round has seen of the code.
type Profile struct {
	Round int
	// Variant is the user's code with the fixes so far.
	Variant variant.Variant
	Runs    []*record.Run
	Result  *finding.Result
	// Unit is the one of the profiles that bears most on the goal.
	Unit string
	// Invalid is as in a Proposal.
	Invalid map[workload.Workload]string
}

// FromRules makes a proposal of each fix of each finding, the largest expected gain first.
func FromRules(p Profile, selection rules.Selection) (proposals []Proposal, err error) {
	for _, f := range p.Result.Findings {
		if !selection.Allows(f.Cause) || f.Match == nil || len(f.Match.Fixes) == 0 {
			continue
		}
		best, gains := p.expectedGains(f)
		for _, fix := range f.Match.Fixes {
			proposal, err := p.propose(f, fix)
			if err != nil {
				return nil, err
			}
			proposal.Workload, proposal.Gains, proposal.Invalid = best, gains, p.Invalid[best]
			if best != nil && proposal.Diff != "" {
				proposals = append(proposals, proposal)
			}
		}
	}
	slices.SortStableFunc(proposals, func(a, b Proposal) int { return cmp.Compare(b.Gains[b.Workload], a.Gains[a.Workload]) })
	return proposals, nil
}

// expectedGains also chooses the workload in which a fix should show best; an invalid one only if there is no other.
func (p Profile) expectedGains(f finding.Finding) (best workload.Workload, gains map[workload.Workload]float64) {
	const (
		// An allocation also costs time in the collector, which a CPU profile does not show at its line.
		timeOfAllocation = 0.1
		doubt            = 2 // samples
		// A workload that uses every core feels every neighbour, so it is slower to give a verdict.
		concurrent = 0.6
	)
	bestScore := 0.0
	gains = map[workload.Workload]float64{}
	for _, share := range f.Shares {
		run := p.Runs[slices.Index(record.Recordings(p.Runs), share.Workload)]
		isAllocation := share.Unit == report.UnitAllocs || share.Unit == report.UnitBytes
		gain := share.Share
		if isAllocation && p.Unit == report.UnitTime {
			gain *= timeOfAllocation
		} else if share.Unit != p.Unit {
			continue
		}
		gains[run.Workload] = max(gains[run.Workload], gain)
		// Shares that rest on few samples are the likeliest to be too high, and long operations make slow trials.
		score := gain * share.Samples / (share.Samples + doubt) / (1 + run.OpTime().Seconds())
		if p.Result.IsConcurrent(share.Workload) {
			score *= concurrent
		}
		if p.Invalid[run.Workload] != "" {
			score /= 1e6
		}
		if score > bestScore {
			best, bestScore = run.Workload, score
		}
	}
	return best, gains
}

// propose leaves Diff empty where the edit cannot be made.
func (p Profile) propose(f finding.Finding, fix rule.Fix) (Proposal, error) {
	project := p.Variant.Project
	proposal := Proposal{Finding: p.InOriginal(f.Finding), Small: f.Small, RuleCode: fix.RuleCode, Provable: fix.Provable, Originals: patch.Files{}}
	proposal.Trial = report.Trial{Rule: f.Cause, File: f.File, Line: proposal.Finding.Line, Grade: string(fix.Grade), Summary: fix.Summary, Check: fix.Check}
	var change edit.Change
	for _, imp := range fix.Change.Imports {
		imp.File = project.Rel(imp.File)
		change.Imports = append(change.Imports, imp)
	}
	base := patch.Files{}
	for _, e := range fix.Change.Edits {
		path := e.File
		e.File = project.Rel(path)
		change.Edits = append(change.Edits, e)
		if _, overlaid := project.Overlay[path]; overlaid {
			return proposal, nil // the user's own -overlay hides the file that the fix would be written to
		}
		if base[e.File] != nil {
			continue
		}
		var err error
		if base[e.File], err = p.Variant.ReadFile(path); err != nil {
			return proposal, err
		}
		if proposal.Originals[e.File], err = os.ReadFile(path); err != nil {
			return proposal, err
		}
	}
	proposal.Step = patch.Step{Round: p.Round, Base: base, Changes: []edit.Change{change}}
	// The diff is against the user's own text, unless it needs an earlier fix.
	for _, old := range []patch.Files{proposal.Originals, base} {
		if files, err := patch.Compose(old, []patch.Step{proposal.Step}); err == nil {
			proposal.Diff = patch.Diff(old, files)
			break
		}
	}
	return proposal, nil
}

// OriginalLine maps a place in the profiled code to the user's own line. exact is false for a line that a fix wrote.
func (p Profile) OriginalLine(at report.Place) (line int, exact bool) {
	path := p.Variant.Project.Abs(at.File)
	edited, isEdited := p.Variant.Files[path]
	if !isEdited {
		return at.Line, true
	}
	original, _ := os.ReadFile(path) // if it is gone, tune stops anyway
	return patch.OriginalLine(original, edited, at.Line)
}

// InOriginal moves a finding to the user's own line.
func (p Profile) InOriginal(f report.Finding) report.Finding {
	var exact bool
	if f.Line, exact = p.OriginalLine(f.Place); !exact {
		f.Column, f.EndColumn = 0, 0
	}
	return f
}
