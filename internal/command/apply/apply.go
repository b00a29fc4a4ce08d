// Package apply writes the patch of a stored run into the user's files.
package apply

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/output/store"
	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// Run writes the patch of a stored run, or of the last run of tune if name is
// empty. If only is given, it writes just the trials with those ids.
func Run(ctx context.Context, j *job.Job, name string, only []string) error {
	run, err := openRun(j, name)
	if err != nil {
		return err
	}
	if err := checkChosen(run, only); err != nil {
		return err
	}
	if run.Patch == "" && len(only) == 0 {
		j.Report.Summary = "The run kept no fix, so there is nothing to write."
		return nil
	}
	set, err := patch.Decode(run.Files[patch.FileName])
	if err != nil || set.Diff != run.Patch {
		return problem.New("the run's %s is missing or damaged, so the files cannot be checked against what was measured", patch.FileName).
			Advise("No file was written. Name the run's folder, or apply its fix.patch with git apply.")
	}
	root, err := findRoot(ctx, j, run, set)
	if err != nil {
		return err
	}
	if err := checkOutside(ctx, j, root, set.Original.Outside()); err != nil {
		return err
	}
	files := set.Patched
	if len(only) > 0 {
		if files, err = set.Only(only); err != nil {
			return err
		}
	}
	j.Report.Patch = run.Patch
	if !maps.EqualFunc(files, set.Patched, bytes.Equal) {
		j.Report.Patch, _ = patch.DiffAt(root, set.Original, files)
		if err := checkBuilds(ctx, j, root, files); err != nil {
			j.Report.Patch = ""
			return err
		}
		j.Report.Warn("The run did not measure this choice of fixes as a whole. To be sure of it, run: pitstop compare -prove")
	}
	written, err := patch.Write(root, set.Original, files)
	switch {
	case err != nil:
		j.Report.Patch = ""
	case len(written) == 0:
		j.Report.Summary = "The files already have these fixes."
	default:
		j.Report.Summary = "Wrote " + report.Some(written) + "."
	}
	return err
}

// lastRun passes over the runs of tune that were cut short with nothing to write.
func lastRun(j *job.Job) (*report.Report, error) {
	runs := store.For(j.Dir).Runs("tune")
	if len(runs) == 0 {
		return nil, problem.New("no run of tune is stored here").Advise("Name the folder of one, or make one.").Try("pitstop tune ./...")
	}
	var last *report.Report
	for i, stored := range runs {
		if err := stored.Check(); err != nil {
			return nil, err
		}
		run, err := store.Load(stored.Folder)
		if err != nil {
			return nil, err
		}
		if run.Patch == "" && cutShort(run) {
			last = cmp.Or(last, run)
			continue
		}
		if i > 0 {
			j.Report.Warn("The last tune did not finish and kept no fix, so this is the earlier run %s.", filepath.Base(stored.Folder))
		}
		return run, nil
	}
	if last.Error != "" {
		return nil, problem.New("the last tune ended with an error before it kept a fix").Showing(last.Error).Advise("No file was written. Mend that, and run tune again.")
	}
	return nil, problem.New("the last tune was cut short before it kept a fix").Advise("No file was written. Let it run to its end.").Try("pitstop tune ./...")
}

func cutShort(run *report.Report) bool {
	return run.Error != "" || run.Run != nil && run.Run.Interrupted
}

func openRun(j *job.Job, name string) (*report.Report, error) {
	if name == "" {
		return lastRun(j)
	}
	path, err := store.For(j.Dir).Find(name)
	if err != nil {
		return nil, err
	}
	run, err := store.Load(path)
	if err == nil && run.Command != "tune" {
		return nil, problem.New("%s is a run of %s, which makes no patch", name, run.Command).Advise("Name a run of tune.").Try("pitstop show -runs")
	}
	return run, err
}

func checkChosen(run *report.Report, only []string) error {
	var winners []string
	for _, t := range run.Trials {
		if t.Won() && t.Setting == "" {
			winners = append(winners, t.ID)
		}
	}
	for _, id := range only {
		if slices.Contains(winners, id) {
			continue
		}
		err := problem.New("the run has no trial %s", id)
		i := slices.IndexFunc(run.Trials, func(t report.Trial) bool { return t.ID == id })
		if i >= 0 && run.Trials[i].Setting != "" {
			err = problem.New("trial %s is the setting %s, not an edit", id, run.Trials[i].Setting)
		} else if i >= 0 {
			err = problem.New("trial %s did not win: its outcome is %s", id, run.Trials[i].Outcome)
		}
		if len(winners) == 0 {
			return err.Advise("No file was written, and no fix of this run won.")
		}
		return err.Advise("No file was written. Choose among the fixes that won.").Try("pitstop apply -only %s", strings.Join(winners, ","))
	}
	return nil
}

// findRoot returns the nearest folder at or above the working directory that has
// the set's files. A run holds no absolute path, so it can move with the checkout.
func findRoot(ctx context.Context, j *job.Job, run *report.Report, set *patch.Set) (string, error) {
	if run.Run != nil && run.Run.Module == "std" {
		tool, err := gotool.Find(ctx, j.Dir, nil, j.Scratch)
		if err != nil {
			return "", err
		}
		return filepath.Join(tool.GOROOT, "src"), nil
	}
	dir, err := filepath.Abs(j.Dir)
	if err != nil {
		return "", err
	}
	has := func(name string) bool { _, err := os.Stat(filepath.Join(dir, name)); return err == nil }
	// A file that the patch adds is not there yet, but its folder usually is.
	fits := func(name string) bool { return has(name) || set.Original[name] == nil && has(filepath.Dir(name)) }
	for last := ""; dir != last; dir, last = filepath.Dir(dir), dir {
		if (has("go.mod") || has("go.work")) && slices.ContainsFunc(set.Original.Paths(), fits) {
			return dir, nil
		}
	}
	return "", problem.New("no module here has the run's files: %s", report.Some(set.Original.Paths())).Advise("Run apply in the module that was tuned, or point to it with -C.")
}

// checkOutside lets a run write outside the module only where a replace line or the workspace leads.
func checkOutside(ctx context.Context, j *job.Job, root string, names []string) error {
	for _, name := range names {
		path := filepath.Join(root, name)
		p, err := j.Open(ctx, []string{filepath.Dir(path)})
		if err != nil || p.Module == "std" {
			return cmp.Or(ctx.Err(), error(problem.New("the run edits %s, which is not in this module, its workspace or a module that it replaces with a folder", name).
				Advise("No file was written. Run apply in the module that was tuned, with the go.mod that it had.")))
		}
	}
	return nil
}

// checkBuilds compiles the packages of the files, because a fix may use a name that another declares.
func checkBuilds(ctx context.Context, j *job.Job, root string, files patch.Files) error {
	overlay := map[string][]byte{}
	var dirs []string
	for _, name := range files.Paths() {
		path := filepath.Join(root, name)
		overlay[path] = files[name]
		// A package that the patch adds is built through those that import it.
		if _, err := os.Stat(filepath.Dir(path)); err == nil && filepath.Ext(name) == ".go" {
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	p, err := j.Open(ctx, slices.Compact(dirs))
	if err != nil {
		return err
	}
	err = binaries.Compiles(ctx, variant.Of(p).With(overlay), project.ImportPaths(p.Named)...)
	if broken, ok := errors.AsType[*binaries.BuildError](err); ok {
		return problem.New("the code does not build with these trials alone").Showing(broken.Output).Advise("No file was written. If they use a name that another trial declares, add that one to -only.")
	}
	return err
}
