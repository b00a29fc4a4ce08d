// Package job is what the command line hands to the work of any command.
package job

import (
	"context"
	"io"
	"path/filepath"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/sys/progress"
	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/workload"
)

// A Job is one run of one command. The command fills in Report as it goes, so
// that an interrupted run still has something to save.
type Job struct {
	Report   *report.Report
	Progress *progress.Meter
	Scratch  *scratch.Dir
	Stdin    io.Reader

	Dir    string        // -C
	Tags   string        // -tags
	CPUs   []int         // -cpu; empty for the machine's default
	Budget time.Duration // -budget
	Calls  bool          // -calls
	// CallsFlags are the words of -testflags, for the tests whose calls are recorded.
	CallsFlags []string

	// Project is set by Open. The run is stored in it, with the source that the report names.
	Project *project.Project
	// Binaries holds all that the run builds more than once.
	Binaries *binaries.Cache

	overrun *time.Timer
}

// Open finds the go command and the packages that patterns name.
func (j *Job) Open(ctx context.Context, patterns []string) (*project.Project, error) {
	tool, err := gotool.Find(ctx, j.Dir, nil, j.Scratch)
	if err != nil {
		return nil, err
	}
	p, err := project.Open(ctx, tool, j.BuildFlags(), patterns)
	if err != nil {
		return nil, err
	}
	j.Project = p
	return p, nil
}

// OpenReadable is Open for a command that needs the code's types. It refuses code that is too new for this pitstop.
func (j *Job) OpenReadable(ctx context.Context, patterns []string) (*project.Project, error) {
	p, err := j.Open(ctx, patterns)
	if err != nil {
		return nil, err
	}
	return p, variant.Of(p).CheckReadable(ctx)
}

// BuildFlags returns the build flags that the command line asked for.
func (j *Job) BuildFlags() []string {
	if j.Tags == "" {
		return nil
	}
	return []string{"-tags=" + j.Tags}
}

// Settings returns what the command line says about workloads of any kind.
func (j *Job) Settings() workload.Settings {
	return workload.Settings{
		Command: j.Report.Command, Dir: j.Dir, CPUs: j.CPUs, Budget: j.Budget, Progress: j.Progress,
		OnlyCalls: j.Calls, TestFlags: j.CallsFlags,
	}
}

// StartBudget starts -budget, once the first build is done. A check or an operation
// is never cut short, so if one is about to take the run well past it, a note says so.
func (j *Job) StartBudget() *budget.Budget {
	b := budget.Start(j.Budget, time.Now)
	j.overrun = time.AfterFunc(b.LeftToFinish(), func() {
		j.Progress.Note("The budget of %s is spent, and the run will pass it, because this cannot be cut short: %s.", budget.Format(b.Total), j.Progress.Doing())
	})
	return b
}

// Warn adds warnings to the report.
func (j *Job) Warn(warnings ...string) {
	j.Report.Merge(&report.Report{Warnings: warnings})
}

// Path resolves a path from the command line against -C.
func (j *Job) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(j.Dir, name)
}

// Complete records how the run went, and the source that its report names.
func (j *Job) Complete(interrupted bool) {
	if j.overrun != nil {
		j.overrun.Stop()
	}
	r := j.Report
	r.Run.Seconds, r.Run.Interrupted = time.Since(r.Run.Started).Seconds(), interrupted
	if j.Project == nil {
		return
	}
	r.Run.Go, r.Run.Module = j.Project.Go.GOVERSION, j.Project.Module
	for _, file := range r.NamedFiles() {
		path := j.Project.Abs(file)
		if _, known := r.Sources[file]; known || j.Project.PackageOf(path) == nil {
			continue
		}
		if data, err := variant.Of(j.Project).ReadFile(path); err == nil {
			r.Sources[file] = string(data)
		}
	}
	// A command marks source that does not match what was measured with an empty text.
	for file, source := range r.Sources {
		if source == "" {
			delete(r.Sources, file)
		}
	}
}
