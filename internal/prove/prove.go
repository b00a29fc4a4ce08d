// Package prove holds the gates: the checks that a change keeps the behaviour.
// They search for a difference, and cannot show that there is none.
package prove

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/testflags"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/prove/blocks"
	"github.com/pitstop/pitstop/internal/prove/compared"
	"github.com/pitstop/pitstop/internal/prove/equiv"
	"github.com/pitstop/pitstop/internal/prove/otherbuilds"
	"github.com/pitstop/pitstop/internal/prove/replay"
	"github.com/pitstop/pitstop/internal/prove/safeguards"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/confine"
	"github.com/pitstop/pitstop/internal/sys/progress"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/calls/sites"
)

// The gates' names.
const (
	Build       = "build"
	Tests       = "tests"
	Race        = "race"
	Coverage    = "coverage"
	Equivalence = "equivalence"
	Resources   = "resources"
	FreshInputs = "fresh-inputs"
)

// Names lists every gate, in the order of a report.
var Names = []string{Build, Tests, Race, Coverage, Equivalence, Resources, FreshInputs}

// gates lists the gates in the order in which they run.
var gates = []struct {
	name  string
	check func(*change, context.Context) (report.Gate, error)
}{
	{Build, (*change).build},
	{Tests, (*change).tests},
	{Race, (*change).race},
	{Coverage, (*change).coverage},
	{Equivalence, (*change).equivalence},
	{Resources, (*change).resources},
	{FreshInputs, (*change).freshInputs},
}

// Options say what exercises the code.
type Options struct {
	TestFlags []string // as for go test
	// Workloads returns those that are known so far. It may be nil.
	Workloads func() []workload.Workload
	// Binaries keeps the old side's from one change to the next. It may be nil.
	Binaries *binaries.Cache
	// OtherBuilds has the build gate check the module's other systems and tags too, for a change that no person made.
	OtherBuilds bool
}

// A Prover judges changes to one old variant, and remembers what it has learnt
// of that side. It serves one call of Run at a time.
type Prover struct {
	progress *progress.Meter
	opts     Options
	flags    testflags.Flags
	measured variant.Variant // the old side as it was given
	// projects holds the packages as they are under the tests' build flags, by those without.
	projects map[*project.Project]*project.Project
	// canConfine says why generated calls cannot be confined here, or returns nil.
	canConfine func(context.Context) error
	// The first Run makes these.
	old     *side
	checker *equiv.Checker
	latest  *side // the new side of the latest Run
	// rewriter keeps the call sites in the tests.
	rewriter sites.Rewriter

	// ownTests is set while the new side has the change's own tests, which may leave out old ones.
	ownTests    bool
	otherBuilds otherbuilds.Checker
	// ruleCode is code that the coverage gate does not wait for.
	ruleCode []string

	mu         sync.Mutex
	baselines  map[string]*baseline // by import path
	oldProgram programBaseline
	noRace     string // why -race does not work here, once that is known
}

// New returns a Prover. It does no work until Run is called.
func New(meter *progress.Meter, old variant.Variant, opts Options) *Prover {
	opts.Binaries = cmp.Or(opts.Binaries, new(binaries.Cache))
	return &Prover{
		progress: meter, opts: opts, measured: old, flags: testflags.Parse(old.Project.Go.GOFLAGS, opts.TestFlags),
		projects: map[*project.Project]*project.Project{}, baselines: map[string]*baseline{}, canConfine: confine.Check,
	}
}

// AddRuleCode names code that a rule wrote and that is tested with the rule, so that a branch of it may go unexecuted.
func (p *Prover) AddRuleCode(code ...string) { p.ruleCode = append(p.ruleCode, code...) }

// A change is one new variant before the gates.
type change struct {
	*Prover
	new   *side
	files []string // relative to the root
	// reached holds the user's packages that the change can affect, as the new side has them.
	reached []*gotool.Package
	// dropped holds the safeguards that the change drops, once they have been looked for.
	dropped *[]safeguards.Finding
	// workloads exercise the code. program is one whose output is behaviour, or nil.
	workloads []workload.Workload
	program   workload.Workload
	// oldBlocks and blocks hold each side's blocks in the changed packages, once blockSets has found them.
	oldBlocks, blocks *blocks.Set
	// searched is what the generated calls found, and comparisons what each way to compare did.
	searched    *equiv.Result
	comparisons []*compared.Result
	// searchTime is how long the comparisons took, in whichever gate first asked for them.
	searchTime time.Duration
	// replays makes the tests' calls again, once a gate has asked for it. fresh is what it found with inputs that do not repeat.
	replays   *replay.Replayer
	replayed  *compared.Result
	fresh     []replay.Fresh
	freshDone bool
}

// Run puts next through the named gates, or all of them, and stops at the first
// that fails. Changed names the files that differ, relative to the project's
// root. An error means that a check did not run, so nothing is known of the change.
func (p *Prover) Run(ctx context.Context, next variant.Variant, changed []string, names ...string) ([]report.Gate, error) {
	if p.old == nil {
		old, err := p.forTests(ctx, p.measured, changed)
		if err != nil {
			return nil, err
		}
		p.old, p.checker = newSide(old, nil), equiv.New(old, p.opts.Binaries, p.canConfine)
	}
	next, err := p.forTests(ctx, next, changed)
	if err != nil {
		return nil, err
	}
	p.latest = newSide(next, p.latest)
	c := &change{Prover: p, new: p.latest, files: changed}
	defer c.closeReplayer()
	c.reached = c.reach()
	if p.opts.Workloads != nil {
		c.workloads = p.opts.Workloads()
	}
	// Its output is the same at each GOMAXPROCS, so one will do.
	if i := slices.IndexFunc(c.workloads, func(w workload.Workload) bool { return w.Info().HasOutput }); i >= 0 {
		c.program = c.workloads[i]
	}
	var results []report.Gate
	for _, gate := range gates {
		if len(names) > 0 && !slices.Contains(names, gate.name) {
			continue
		}
		p.progress.Tick("checking: %s", gate.name)
		start, searched := time.Now(), c.searchTime
		result, err := gate.check(c, ctx)
		took := time.Since(start) - (c.searchTime - searched)
		if gate.name == Equivalence {
			took += c.searchTime
		}
		p.progress.Detail("the %s gate took %.1fs", gate.name, took.Seconds())
		if ctx.Err() != nil {
			return results, ctx.Err()
		}
		if broken, ok := errors.AsType[*binaries.BuildError](err); ok {
			result, err = failed("%s does not build: %s", broken.Pkg, broken.First()), nil
		}
		if err != nil {
			return results, err
		}
		result.Gate = gate.name
		if result, err = c.withSource(ctx, result); err != nil {
			return results, err
		}
		results = append(results, result)
		if result.Status == report.Failed {
			break
		}
	}
	return results, nil
}

// eachPackage calls f for several packages at once, as go test would, and returns the results in order.
func eachPackage[T any](ctx context.Context, pkgs []*gotool.Package, f func(context.Context, *gotool.Package) (T, error)) ([]T, error) {
	results := make([]T, len(pkgs))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, pkg := range pkgs {
		group.Go(func() (err error) {
			results[i], err = f(ctx, pkg)
			return err
		})
	}
	return results, group.Wait()
}

func passed(format string, args ...any) report.Gate {
	return report.Gate{Status: report.Passed, Detail: fmt.Sprintf(format, args...)}
}

func failed(format string, args ...any) report.Gate {
	return report.Gate{Status: report.Failed, Detail: fmt.Sprintf(format, args...)}
}

// partial is the result of a gate that found no fault in what it checked, and left something unchecked.
// Say what would settle it, as in partial("Parse was not compared").SettledBy("Add a test that calls Parse.").
func partial(format string, args ...any) report.Gate {
	return report.Gate{Status: report.Partial, Detail: fmt.Sprintf(format, args...)}
}

// skipped is the result of a gate that had something to check, and could check none of it.
func skipped(format string, args ...any) report.Gate {
	return report.Gate{Status: report.Skipped, Detail: fmt.Sprintf(format, args...)}
}

// nothingToCheck is the result of a gate that the change gives no work, as when only a comment changed.
func nothingToCheck(format string, args ...any) report.Gate {
	gate := skipped(format, args...)
	gate.NothingToCheck = true
	return gate
}

// sentence joins the clauses that are not empty.
func sentence(clauses ...string) string {
	return strings.Join(slices.DeleteFunc(clauses, func(s string) bool { return s == "" }), "; ")
}

// listing puts a label before some names, or is empty if there are none.
func listing(label string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return label + ": " + report.Some(names)
}
