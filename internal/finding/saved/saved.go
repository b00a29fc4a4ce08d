// Package saved reads and diagnoses the files that a user has saved: profiles, traces and logs.
package saved

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/evidence"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/finding/waiting"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/progress"
)

// Input says where the files of a command line are found.
type Input struct {
	Dir      string    // what relative names start from
	Stdin    io.Reader // the file "-"
	Progress *progress.Meter
}

// Diagnose reads saved files of any kind, and returns what they show as a part of a report.
// Among several files, one that cannot be used is a warning. source is nil if it is not at hand.
// Without causes, cost is only charged to the user's lines, which compiles nothing.
func (in Input) Diagnose(ctx context.Context, names []string, source *project.Project, causes bool) (*report.Report, error) {
	out := report.New("")
	var profiles []*profile.Profile
	var failures []error
	others := &waiting.Saved{Variant: variant.Of(source)}
	for _, name := range names {
		in.Progress.Tick("reading %s", name)
		err := in.withFile(name, func(name string, r io.Reader) error {
			p, err := readFile(ctx, name, r, others)
			if p != nil {
				profiles = append(profiles, p)
			}
			return err
		})
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
			failures = append(failures, err)
		}
	}
	if len(failures) == len(names) {
		return nil, errors.Join(failures...)
	}
	for _, err := range failures {
		out.Warn("Left out: %s.", problem.FirstLine(err))
	}
	recording := together(profiles)
	if len(profiles) > 0 {
		out.Merge(in.charge(ctx, variant.Of(source), recording, causes).Report())
	}
	waits := others.Find(ctx, recording, out.Findings)
	out.Evidence = append(waits.Evidence, out.Evidence...)
	out.Warnings = append(waits.Warnings, out.Warnings...)
	out.Findings = finding.Rank(waits.Findings)
	out.Summary = cmp.Or(finding.Summary(out), finding.NothingFound)
	return out, nil
}

func (in Input) charge(ctx context.Context, v variant.Variant, recording *profile.Recording, causes bool) *finding.Result {
	recordings := []*profile.Recording{recording}
	if !causes {
		return finding.Join(v, recordings, nil, finding.Options{})
	}
	if v.Project != nil {
		in.Progress.Step("looking for causes")
	}
	return finding.Run(ctx, v, recordings, finding.Options{Rules: rules.All})
}

// readFile adds a trace or a log to others. A profile is returned, to be joined with the rest.
func readFile(ctx context.Context, name string, r io.Reader, others *waiting.Saved) (*profile.Profile, error) {
	switch kind, r := evidence.Detect(name, r); kind {
	case evidence.Profile:
		return readUsable(name, r)
	case evidence.Results:
		return nil, problem.New("%s holds benchmark results, which say how long but not where", name).
			Advise("Diagnose the package itself, or compare two such files.").Try("pitstop compare OLD %s", problem.Quote(name))
	case evidence.Report:
		return nil, problem.New("%s is a report that pitstop wrote", name).Advise("Look at it again.").Try("pitstop show %s", problem.Quote(name))
	case evidence.Trace:
		return nil, others.ReadTrace(ctx, name, r)
	default:
		return nil, others.ReadText(ctx, name, r)
	}
}

// Profiles reads saved profiles of one workload, every one of which must be usable.
func (in Input) Profiles(names []string) (*profile.Recording, error) {
	profiles := make([]*profile.Profile, len(names))
	for i, name := range names {
		err := in.withFile(name, func(name string, r io.Reader) (err error) {
			profiles[i], err = readUsable(name, r)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return together(profiles), nil
}

func readUsable(name string, r io.Reader) (*profile.Profile, error) {
	p, err := profile.Read(name, r)
	if err == nil {
		err = p.Usable(name)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// together takes saved profiles as views of one workload.
func together(profiles []*profile.Profile) *profile.Recording {
	names := make([]string, len(profiles))
	for i, p := range profiles {
		names[i] = p.Name
	}
	return &profile.Recording{Name: profile.NameAll(names), Profiles: profiles, Saved: true}
}

// withFile calls read with a file from the command line, and the name to call it by.
func (in Input) withFile(name string, read func(name string, r io.Reader) error) error {
	if name == "-" {
		return read("standard input", in.Stdin)
	}
	f, err := os.Open(in.path(name))
	if err != nil {
		return problem.New("cannot read %s: %v", name, withoutPath(err)).Advise("Check its name, and that you may read it.")
	}
	defer f.Close()
	return read(name, f)
}

func (in Input) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(in.Dir, name)
}
