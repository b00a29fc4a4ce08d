// Package vet runs the rules as a static check, alone or for the go command.
package vet

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/finding/saved"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rules"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// Options are the command line of vet.
type Options struct {
	Patterns []string
	Rules    string   // as -rules takes it
	Profiles []string // saved profiles of one workload; with none, nothing is measured
}

// Run reports the rules' matches in the named packages.
func Run(ctx context.Context, j *job.Job, opts Options) error {
	chosen, err := choose(opts.Rules)
	if err != nil {
		return err
	}
	var recording *profile.Recording
	if len(opts.Profiles) > 0 {
		input := saved.Input{Dir: j.Dir, Stdin: j.Stdin}
		if recording, err = input.Profiles(opts.Profiles); err != nil {
			return err
		}
	}
	p, err := j.Open(ctx, opts.Patterns)
	if err != nil {
		return err
	}
	j.Report.Run.ModuleDir = dirInRepository(p.Root)
	j.Progress.Tick("checking %s", report.Plural(len(p.Named), "package"))
	matches, err := match(ctx, j.Report, p, chosen)
	if err != nil {
		return err
	}
	if opts.Rules != "" {
		j.Report.Options = &report.Options{Rules: opts.Rules}
	}
	if recording == nil {
		reportAll(j.Report, p, matches)
	} else if err := reportHot(j.Report, p, matches, recording); err != nil {
		return err
	}
	if len(j.Report.Findings) == 0 {
		return nil
	}
	j.Report.Fail("vet reported %s", report.Plural(len(j.Report.Findings), "place"))
	var causes []string
	for _, f := range j.Report.Findings {
		causes = append(causes, f.Cause)
	}
	j.Report.Rules, err = rules.Docs(causes...)
	return err
}

// dirInRepository returns the way from the root of the repository to dir. It is empty at the root, and outside any.
func dirInRepository(dir string) string {
	if real, err := filepath.EvalSymlinks(dir); err == nil {
		dir = real
	}
	for root, below := dir, ""; root != filepath.Dir(root); root = filepath.Dir(root) {
		// Where git is not installed, GitHub's checkout leaves no .git.
		if _, err := os.Stat(filepath.Join(root, ".git")); err == nil || root == os.Getenv("GITHUB_WORKSPACE") {
			return filepath.ToSlash(below)
		}
		below = filepath.Join(filepath.Base(root), below)
	}
	return ""
}

func choose(list string) ([]*rule.Rule, error) {
	selection, err := rules.Select(list)
	if err != nil {
		return nil, err
	}
	chosen := slices.DeleteFunc(slices.Clone(rules.All), func(r *rule.Rule) bool { return r.Find == nil || !selection.Allows(r.ID) })
	if len(chosen) == 0 {
		return nil, problem.New("-rules %s leaves no rule that can be checked from source", problem.Quote(list)).
			Advise("Such causes show only in measurements.").Try("pitstop diagnose")
	}
	return chosen, nil
}

func match(ctx context.Context, r *report.Report, p *project.Project, chosen []*rule.Rule) ([]rule.Match, error) {
	v := variant.Of(p)
	pkgs, err := analysis.Load(ctx, v, project.ImportPaths(p.Named)...)
	if err != nil {
		return nil, err
	}
	matches, err := rule.Run(pkgs, v.ReadFile, chosen)
	if err != nil {
		r.Warn("Some causes could not be looked for: %s.", problem.FirstLine(err))
	}
	return matches, nil
}

func reportAll(r *report.Report, p *project.Project, matches []rule.Match) {
	for _, m := range matches {
		if m.StandsAlone() {
			r.Findings = append(r.Findings, report.Finding{
				Cause: m.Rule.ID, Place: report.Place{Pkg: m.Pkg, Func: m.Func, File: p.Rel(m.File), Line: m.Line},
				Column: m.Column, EndColumn: m.EndColumn, Message: m.Title, Why: m.Why, Remedy: remedy(m),
			})
		}
	}
	r.Summary = "Nothing was measured, so these may be in cold code. pitstop tune tries the ones that cost something."
	if len(r.Findings) == 0 {
		r.Summary = fmt.Sprintf("Nothing to report in %s.", report.Plural(len(p.Named), "package"))
	}
}

func reportHot(r *report.Report, p *project.Project, matches []rule.Match, recording *profile.Recording) error {
	result := finding.Join(variant.Of(p), []*profile.Recording{recording}, matches, finding.Options{})
	for _, warning := range result.Warnings {
		r.Warn("%s", warning)
	}
	if !slices.ContainsFunc(result.Hotspots, func(h report.Hotspot) bool { return p.PackageOf(p.Abs(h.File)) != nil }) {
		return problem.New("%s has no samples in %s", recording.Name, p.Module).
			Advise("It may be a profile of another program. See what it holds.").Try("pitstop show %s", problem.Quote(recording.Profiles[0].Name))
	}
	for _, f := range result.Findings {
		if !f.Small && f.Match != nil {
			f.Remedy = remedy(*f.Match)
			r.Findings = append(r.Findings, f.Finding)
		}
	}
	if len(r.Findings) == 0 {
		r.Summary = fmt.Sprintf("None of the rules' causes is hot in %s.", recording.Name)
	}
	return nil
}

// remedy adds what the rule could do here to what it advises everywhere.
func remedy(m rule.Match) string {
	switch {
	case len(m.Fixes) == 0:
		return m.Remedy
	case m.Fixes[0].Grade == rule.Safe:
		return fmt.Sprintf("%s A safe edit here: %s.", m.Remedy, m.Fixes[0].Summary)
	}
	return fmt.Sprintf("%s An edit to review here: %s. Check: %s.", m.Remedy, m.Fixes[0].Summary, m.Fixes[0].Check)
}
