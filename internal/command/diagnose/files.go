package diagnose

import (
	"context"
	"errors"
	"io"
	"os"

	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/evidence"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/finding/waiting"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// files reads saved files of any kind. Among several, one that cannot be used is a warning.
func (in *inquiry) files(ctx context.Context, names []string) error {
	var profiles []*profile.Profile
	var failures []error
	others := &waiting.Saved{Variant: in.variant}
	for _, name := range names {
		in.Progress.Tick("reading %s", name)
		err := withFile(in.Job, name, func(name string, r io.Reader) error {
			p, err := readFile(ctx, name, r, others)
			if p != nil {
				profiles = append(profiles, p)
			}
			return err
		})
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			failures = append(failures, err)
		}
	}
	if len(failures) == len(names) {
		return errors.Join(failures...)
	}
	for _, err := range failures {
		in.Report.Warn("Left out: %s.", problem.FirstLine(err))
	}
	saved := together(profiles)
	if len(profiles) > 0 {
		in.join(ctx, saved)
	}
	in.addResult(others.Find(ctx, saved, in.Report.Findings))
	in.Report.Summary = nothingFound
	return nil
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

// ReadProfiles reads saved profiles of one workload, every one of which must be usable.
func ReadProfiles(j *job.Job, names []string) (*profile.Recording, error) {
	profiles := make([]*profile.Profile, len(names))
	for i, name := range names {
		err := withFile(j, name, func(name string, r io.Reader) (err error) {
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
func withFile(j *job.Job, name string, read func(name string, r io.Reader) error) error {
	if name == "-" {
		return read("standard input", j.Stdin)
	}
	f, err := os.Open(j.Path(name))
	if err != nil {
		return problem.New("cannot read %s: %v", name, withoutPath(err)).Advise("Check its name, and that you may read it.")
	}
	defer f.Close()
	return read(name, f)
}
