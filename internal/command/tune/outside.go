package tune

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"go/parser"
	"go/token"
	"os"
	"slices"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/command/tune/loop"
	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/propose/outside"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
)

// Ask implements loop.Outside.
func (s *session) Ask(ctx context.Context, q loop.Question) (loop.Answer, error) {
	if err := s.profileForBrief(ctx, q); err != nil {
		return loop.Answer{}, err
	}
	brief := outside.Brief{Variant: s.latest.Variant, Runs: s.latest.Runs, Result: s.latest.Result, Goal: s.Goal, Threshold: s.Threshold, Limit: q.Limit}
	for _, t := range q.Earlier {
		brief.Earlier = append(brief.Earlier, t.Trial)
	}
	text := brief.Markdown()
	call := s.proposer.Calls() + 1
	s.Progress.Step("asking the proposer, call %d", call)
	called, err := s.proposer.Call(ctx, q.Base.Files, text, q.Limit)
	s.Report.Attach(briefName(call), []byte(text), nil)
	answer := loop.Answer{Fault: called.Fault}
	answer.Trial = report.Trial{Rule: report.Proposed, Grade: report.Proposed, SetAside: called.SetAside}
	if len(called.Output) > 0 {
		answer.Output = s.Report.Attach(fmt.Sprintf("proposer-%d.log", call), called.Output, nil)
	}
	if called.LeftProcesses {
		s.Warn("The proposer left processes behind, which were stopped.")
	}
	if err = cmp.Or(err, s.watch.check()); err != nil || len(called.After) == 0 {
		return answer, err
	}
	s.describe(&answer, called, q.Round)
	answer.Workloads, err = s.likeliest(ctx, answer.Step)
	return answer, err
}

// briefName is the attachment that holds what a call was told.
func briefName(call int) string { return fmt.Sprintf("proposer-%d-brief.md", call) }

// profileForBrief has s.latest hold the base's profiles, in all the valid workloads that have been seen.
func (s *session) profileForBrief(ctx context.Context, q loop.Question) error {
	var current []*record.Run
	var outdated []workload.Workload
	for _, w := range s.workloads.Listed() {
		switch known := s.profiles[w]; {
		case known.Run == nil || s.invalid[w] != "":
		case slices.Equal(known.trials, q.Base.Trials):
			current = append(current, known.Run)
		default:
			outdated = append(outdated, w)
		}
	}
	if len(outdated) > 0 {
		runs, err := s.profile(ctx, q.Round, q.Base, outdated)
		if err != nil {
			return err
		}
		current = append(current, runs...)
	}
	if len(current) == 0 {
		return problem.New("no valid workload is left to judge a proposal by").Advise("See what is wrong with them.").Try("pitstop bench")
	}
	isLatest := func(run *record.Run) bool { return slices.Contains(s.latest.Runs, run) }
	if !slices.ContainsFunc(current, func(run *record.Run) bool { return !isLatest(run) }) {
		return nil
	}
	return s.examine(ctx, q.Round, q.Base, current)
}

// describe fills in the proposal for what a call changed.
func (s *session) describe(answer *loop.Answer, called outside.Result, round int) {
	answer.Step = patch.Step{Round: round, Base: called.Before, Files: called.After}
	answer.Diff = patch.Diff(called.Before, called.After)
	answer.Summary = cmp.Or(called.LastLine(), "a change to "+report.Some(called.After.Paths()))
	answer.Originals = patch.Files{}
	for name := range called.After {
		answer.Originals[name], _ = os.ReadFile(s.Project.Abs(name)) // nil for a file that a proposal adds
	}
	answer.File = called.After.Paths()[0]
	if line := firstEditedLine(answer.Step, answer.File); line > 0 {
		answer.Line, _ = patch.OriginalLine(answer.Originals[answer.File], called.Before[answer.File], line)
	}
}

// firstEditedLine passes over the imports, unless the step edits nothing else in the file.
func firstEditedLine(step patch.Step, name string) (line int) {
	fset := token.NewFileSet()
	base := step.Base[name]
	imports, _ := parser.ParseFile(fset, name, string(base), parser.ImportsOnly)
	for _, e := range step.EditsOf(name) {
		line = 1 + bytes.Count(base[:e.Start], []byte("\n"))
		if e.Start > fset.Position(imports.End()).Offset+1 {
			break
		}
	}
	return line
}

// likeliest returns the workloads that a step can reach, those that spend most in the lines that it touches first.
func (s *session) likeliest(ctx context.Context, step patch.Step) ([]workload.Workload, error) {
	workloads, err := s.importers(ctx, step)
	shares := map[string]float64{} // by the name of a workload
	for f := range editedFunctions(step) {
		for _, l := range s.latest.Result.Lines {
			if l.File == f.file && l.Unit == s.latest.Unit && f.is(l.Func) {
				shares[l.Workload] += l.ShareOrZero()
			}
		}
	}
	slices.SortStableFunc(workloads, func(a, b workload.Workload) int { return cmp.Compare(shares[b.Info().Name], shares[a.Info().Name]) })
	return workloads, err
}

// importers returns the valid workloads that are built from a file of an outside change. It may have changed
// types, variables and dependencies too, so no marker in a function could tell which of them it reaches.
func (s *session) importers(ctx context.Context, step patch.Step) ([]workload.Workload, error) {
	matters := func(target binaries.Target) bool {
		return slices.ContainsFunc(step.Files.Paths(), func(file string) bool { return s.imports(target, file) })
	}
	if _, err := s.workloads.List(ctx, s.original, matters); s.leaveOutIfBroken(err) != nil {
		return nil, err
	}
	return s.validOf(ctx, slices.DeleteFunc(s.workloads.Listed(), func(w workload.Workload) bool { return !matters(w.Info().Target) }))
}
