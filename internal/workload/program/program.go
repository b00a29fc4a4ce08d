// Package program is the workload that is one run of a main package.
package program

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/workload"
)

// A Spec is how the command line asked for a program to be run.
type Spec struct {
	Args      []string
	StdinFile string
	Stdin     io.Reader // used if there is no StdinFile; may be nil
	InPlace   bool
}

// A Program is a main package with its arguments, input and working directory.
// Every variant's binary runs in the same folder, one at a time. It is a workload.Kind.
type Program struct {
	Main     *gotool.Package
	settings workload.Settings
	spec     Spec
	dir      *workdir
	input    *input
	meter    *workload.Meter
}

// Open prepares to run the one main package that p names.
func Open(ctx context.Context, p *project.Project, settings workload.Settings, spec Spec) (*Program, error) {
	main, err := mainPackage(p, settings.Command)
	if err != nil {
		return nil, err
	}
	dir, err := filepath.Abs(settings.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	prog := &Program{Main: main, settings: settings, spec: spec}
	if prog.dir, err = newWorkdir(p.Go.Scratch, dir, spec); err != nil {
		return nil, err
	}
	if prog.input, err = newInput(p.Go.Scratch, spec); err != nil {
		return nil, err
	}
	prog.meter, err = workload.NewMeter(ctx, p.Go)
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

// Name is what reports call the program.
func (p *Program) Name() string { return path.Base(p.Main.ImportPath) }

// Noun implements workload.Kind.
func (p *Program) Noun() string { return "program" }

// Groups implements workload.Kind.
func (p *Program) Groups(_ context.Context, _ binaries.Side, pkg *gotool.Package) ([]workload.Group, error) {
	if pkg.ImportPath != p.Main.ImportPath {
		return nil, nil
	}
	var workloads []workload.Workload
	for _, procs := range p.settings.Procs() {
		workloads = append(workloads, &atProcs{p, procs})
	}
	return []workload.Group{workload.GroupOf(workloads...)}, nil
}

// None implements workload.Kind.
func (p *Program) None(_ context.Context, _ variant.Variant, _ []*gotool.Package, failures []*workload.Failure) error {
	if len(failures) == 0 {
		return workload.ErrNone
	}
	failure := *failures[0]
	failure.Advice = cmp.Or(failure.Advice, "Check the arguments after --.")
	return failure.Problem()
}

// Cmd puts the working directory back and returns the process for one run at a
// GOMAXPROCS, which may be 0. Call done when the process has ended.
func (p *Program) Cmd(bin *binaries.Binary, procs int) (cmd proc.Cmd, done func(), err error) {
	if err := p.dir.reset(); err != nil {
		return cmd, nil, err
	}
	cmd = proc.Cmd{
		Path: bin.Path, Args: p.dir.args, Dir: p.dir.path,
		Env:     append(bin.Variant.Environ(), workload.ProcsEnv(procs)...),
		Timeout: max(p.settings.Budget, workload.Patience),
	}
	stdin, err := p.input.open()
	if stdin == nil {
		return cmd, func() {}, err
	}
	cmd.Stdin = stdin
	return cmd, func() { stdin.Close() }, nil
}

// atProcs is the workload: the program at one GOMAXPROCS, or with 0 at the environment's.
type atProcs struct {
	*Program
	procs int
}

func (p *atProcs) Info() workload.Info {
	return workload.Info{
		Target: binaries.Program(p.Main), Name: p.Name(), RowName: p.Name(), Units: workload.WholeRunUnits,
		Procs: cmp.Or(p.procs, runtime.GOMAXPROCS(0)), SeveralProcs: len(p.settings.CPUs) > 1,
		HasOutput: true, InPlace: p.spec.InPlace,
	}
}

// Run runs the program to its end. A failing exit status is an outcome, not an error.
func (p *atProcs) Run(ctx context.Context, bin *binaries.Binary, run workload.Run) (workload.Outcome, error) {
	cmd, done, err := p.Cmd(bin, p.procs)
	if err != nil {
		return workload.Outcome{}, err
	}
	defer done()
	sum := sha256.New()
	cmd.Tee, run.Meter = sum, p.meter
	res, peak, err := run.Exec(ctx, cmd)
	if err != nil {
		return workload.Outcome{}, err
	}
	out, err := workload.WholeRun(p.Name(), run, res, peak)
	out.StdoutDigest, out.Written = hex.EncodeToString(sum.Sum(nil)), p.dir.written()
	return out, err
}

func (p *atProcs) Calibrate(ctx context.Context, bins [2]*binaries.Binary, _ time.Duration) (workload.Calibration, error) {
	return workload.CalibrateWholeRuns(ctx, p, bins)
}
