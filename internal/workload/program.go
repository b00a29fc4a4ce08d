package workload

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

// A ProgramSpec is how the command line asked for a program to be run.
type ProgramSpec struct {
	Args      []string
	StdinFile string
	Stdin     io.Reader // used if there is no StdinFile; may be nil
	InPlace   bool
}

// A Program is a main package with its arguments, input and working directory.
// Every variant's binary runs in the same folder, one at a time.
type Program struct {
	Main *gotool.Package
	Args []string
	// Timeout bounds one run.
	Timeout time.Duration
	dir     *workdir
	input   *input
	meter   *Meter
}

// OpenProgram prepares to run the one main package that p names.
func OpenProgram(ctx context.Context, j *job.Job, p *project.Project, spec *ProgramSpec) (*Program, error) {
	main, err := mainPackage(p, j.Report.Command)
	if err != nil {
		return nil, err
	}
	// The user's folder, also where p is a revision in scratch space.
	dir, err := filepath.Abs(j.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	prog := &Program{Main: main, Args: spec.Args, Timeout: max(j.Budget, Patience)}
	if prog.dir, err = newWorkdir(j.Scratch, dir, spec); err != nil {
		return nil, err
	}
	if prog.input, err = newInput(j.Scratch, spec); err != nil {
		return nil, err
	}
	prog.meter, err = NewMeter(ctx, p.Go)
	return prog, err
}

func mainPackage(p *project.Project, command string) (*gotool.Package, error) {
	mains := slices.DeleteFunc(slices.Clone(p.Named), func(pkg *gotool.Package) bool { return pkg.Name != "main" })
	where := strings.Join(p.Patterns, " ")
	switch len(mains) {
	case 0:
		return nil, problem.New("-- asks for a program to be run, and there is no main package in %s", where).
			Advise("Name the program's package, or leave out -- to use benchmarks.")
	case 1:
		return mains[0], nil
	}
	return nil, problem.New("there are %d main packages in %s", len(mains), where).Showing(strings.Join(project.ImportPaths(mains), "\n")).
		Advise("Name the one to run.").Try("pitstop %s %s -- ARGS", command, problem.Quote(mains[0].ImportPath))
}

// Name is what reports call the workload.
func (p *Program) Name() string { return path.Base(p.Main.ImportPath) }

// A ProgramRun holds what is special about one run.
type ProgramRun struct {
	Env     []string
	Procs   int           // GOMAXPROCS; 0 leaves it to the environment
	Timeout time.Duration // the Program's if 0
}

// A ProgramResult is all that one run did.
type ProgramResult struct {
	proc.Result
	// StdoutDigest covers the whole of standard output, which Stdout may not.
	StdoutDigest string
	// Written maps each path that the run changed in its working directory to a digest.
	Written map[string]string
	// PeakBytes is the peak resident memory; 0 where the system does not say.
	PeakBytes int64
}

// Values returns the run's measurements by unit. One run is one op.
func (r ProgramResult) Values() map[string]float64 {
	values := map[string]float64{report.UnitTime: r.Wall.Seconds(), report.UnitCPU: r.CPU.Seconds()}
	addPeak(values, r.PeakBytes)
	return values
}

// Crashed reports whether the run hung, panicked or was killed. Other failing
// statuses may be the program's answer, as with grep.
func (r ProgramResult) Crashed() bool {
	return r.TimedOut || r.ExitCode < 0 || r.ExitCode == 2 && crashLine.Match(r.Stderr)
}

// Failure describes how a run ended that was not meant to end so.
func (r ProgramResult) Failure(name string) *Failure {
	if r.OK() {
		return &Failure{Name: name, How: "exited with status 0, unlike its first run"}
	}
	r.Stdout = nil // the reason is on standard error
	return failure(name, r.Result, nil)
}

// Cmd puts the working directory back and returns the process for one run, for a
// caller that starts and stops it itself. Call done when the process has ended.
func (p *Program) Cmd(bin *Binary, run ProgramRun) (cmd proc.Cmd, done func(), err error) {
	if err := p.dir.reset(); err != nil {
		return cmd, nil, err
	}
	cmd = proc.Cmd{Path: bin.Path, Args: p.dir.args, Dir: p.dir.path, Env: append(bin.Variant.Environ(), run.Env...), Timeout: cmp.Or(run.Timeout, p.Timeout)}
	if run.Procs > 0 {
		cmd.Env = append(cmd.Env, fmt.Sprint("GOMAXPROCS=", run.Procs))
	}
	var stdin *os.File
	if stdin, err = p.input.open(); stdin == nil {
		return cmd, func() {}, err
	}
	cmd.Stdin = stdin
	return cmd, func() { stdin.Close() }, nil
}

// Run runs the program to its end. A failing exit status is a result, not an error.
func (p *Program) Run(ctx context.Context, bin *Binary, run ProgramRun) (ProgramResult, error) {
	cmd, done, err := p.Cmd(bin, run)
	if err != nil {
		return ProgramResult{}, err
	}
	defer done()
	sum := sha256.New()
	cmd.Tee = sum
	res, peak, err := p.meter.Run(ctx, cmd)
	if err != nil {
		return ProgramResult{}, err
	}
	return ProgramResult{Result: res, StdoutDigest: hex.EncodeToString(sum.Sum(nil)), Written: p.dir.written(), PeakBytes: peak}, nil
}
