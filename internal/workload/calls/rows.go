package calls

import (
	"cmp"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/benchmark"
	"github.com/pitstop/pitstop/internal/workload/calls/sites"
	"github.com/pitstop/pitstop/internal/workload/calls/tap"
)

// A row is some calls of one callee. One operation makes each of them once, so a costly call weighs more.
type row struct {
	// which is "largest" or "slowest" for a call that has a row to itself.
	which string
	calls []*call
	// hasLargest is set if the callee's largest input is among them.
	hasLargest bool
	// workloads has one for each value of -cpu.
	workloads []workload.Workload
}

func (r *row) callee() string { return r.calls[0].Callee }

func (r *row) name() string {
	if r.which == "" {
		return "calls of " + r.callee()
	}
	return "the " + r.which + " call of " + r.callee()
}

// perOp returns the seconds that an operation takes, and those that its fresh arguments take.
func (r *row) perOp() (timed, untimed float64) {
	for _, c := range r.calls {
		timed += c.trial.PerCall
		if c.trial.ChangesArgs {
			untimed += c.trial.PerCopy
		}
	}
	return timed, untimed
}

func (r *row) perCall() float64 {
	timed, _ := r.perOp()
	return timed / float64(len(r.calls))
}

// trivialCall is the seconds of a call that does next to nothing.
const trivialCall = 40e-9

// rowsOf returns the rows of the calls that passed their trial, the costliest first.
func rowsOf(tried []*call) []*row {
	var rows []*row
	for _, calls := range byCallee(tried) {
		usable := where(calls, (*call).usable)
		// Error paths alone would say nothing of a function whose work cannot be repeated.
		onlyErrorsLeft := slices.ContainsFunc(calls, (*call).succeeds) && !slices.ContainsFunc(usable, (*call).succeeds)
		if len(usable) > 0 && !onlyErrorsLeft {
			rows = append(rows, rowsOfCallee(usable)...)
		}
	}
	slices.SortStableFunc(rows, func(a, b *row) int { return cmp.Compare(b.perCall(), a.perCall()) })
	// Every callee has a turn before any has a second.
	var first, later []*row
	for _, r := range rows {
		if slices.ContainsFunc(first, func(other *row) bool { return other.callee() == r.callee() }) {
			later = append(later, r)
		} else {
			first = append(first, r)
		}
	}
	return append(first, later...)
}

// rowsOfCallee gives the largest input a row of its own, so that a gain on the others cannot hide a loss on it.
func rowsOfCallee(calls []*call) []*row {
	// heavy is how many times the usual call's time would drown the others in a row.
	const heavy = 16
	byTime := func(a, b *call) int { return cmp.Compare(a.trial.PerCall, b.trial.PerCall) }
	successes := where(calls, (*call).succeeds)
	if len(successes) == 0 {
		successes = slices.Clone(calls)
	}
	slices.SortStableFunc(successes, byTime)
	usual, slowest := successes[(len(successes)-1)/2], successes[len(successes)-1]
	largest := slices.MaxFunc(successes, func(a, b *call) int { return cmp.Or(cmp.Compare(a.Size, b.Size), byTime(a, b)) })
	// A cost that each call has, whatever its input, shows only in small ones.
	hasSmall := slices.ContainsFunc(successes, func(c *call) bool {
		return c.trial.PerCall > 10*trivialCall && heavy*c.trial.PerCall < largest.trial.PerCall
	})
	isHeavy := func(c *call) bool {
		isLikeLargest := hasSmall && 4*c.trial.PerCall > largest.trial.PerCall
		return isLikeLargest || c.trial.PerCall > heavy*usual.trial.PerCall
	}

	light := &row{calls: fromQuickTests(inOneSurroundings(where(calls, func(c *call) bool { return !isHeavy(c) })))}
	allAlike := !slices.ContainsFunc(successes, func(c *call) bool { return c.Size < largest.Size })
	if allAlike && !isHeavy(slowest) {
		light.hasLargest = true
		return []*row{light}
	}
	rows := []*row{{which: "largest", calls: []*call{largest}, hasLargest: true}}
	if isHeavy(slowest) && slowest.trial.PerCall > 2*largest.trial.PerCall {
		rows = append(rows, &row{which: "slowest", calls: []*call{slowest}})
	}
	// A row of empty inputs would let a nanosecond there outweigh any gain on real ones.
	isTrivial := light.perCall() < trivialCall && slowest.trial.PerCall > 4*light.perCall()
	timed, _ := light.perOp()
	isMostlyLargest := slices.Contains(light.calls, largest) && largest.trial.PerCall > 0.7*timed
	if isTrivial || isMostlyLargest {
		return rows
	}
	return append(rows, light)
}

// inOneSurroundings keeps the calls that have one environment and working folder: those that take the most time.
func inOneSurroundings(calls []*call) []*call {
	timeIn := map[uint32]float64{}
	for _, c := range where(calls, (*call).succeeds) {
		timeIn[c.Surroundings] += c.trial.PerCall
	}
	best := slices.MaxFunc(calls, func(a, b *call) int { return cmp.Compare(timeIn[a.Surroundings], timeIn[b.Surroundings]) })
	return where(calls, func(c *call) bool { return c.Surroundings == best.Surroundings })
}

// makeWorkloads is given how often the tests call the callee.
func (r *row) makeWorkloads(p *processes, made int) error {
	timed, untimed := r.perOp()
	plan := tap.Plan{Mode: tap.Time, PerOp: time.Duration(timed * float64(time.Second))}
	about := &report.MeasuredCalls{
		Pkg: p.bin.Pkg.ImportPath, Name: "Calls/" + r.callee(), Func: r.callee(),
		Count: len(r.calls), Seen: made, Largest: r.hasLargest, Tests: testsOf(r.calls),
	}
	if r.which != "" {
		about.Name += "/" + r.which
	}
	for _, c := range r.calls {
		plan.Picks = append(plan.Picks, c.pick())
		about.InputBytes = max(about.InputBytes, c.Size)
		if !c.succeeds() {
			about.Errors++
		}
	}
	env, err := p.writePlan(plan)
	if err != nil {
		return err
	}
	added := benchmark.Added{Dirs: &p.dirs, Args: p.testArgs(about.Tests, nil), Env: env, Writes: p.wrote}
	if untimed > 0 {
		added.Stretch = 1 + untimed/timed
	}
	usualProcs, _ := strconv.Atoi(p.bin.Variant.Getenv("GOMAXPROCS"))
	for _, added.Procs = range p.settings.Procs() {
		added.Info = workload.Info{
			Target: p.target(p.bin.Pkg), Name: r.name(), RowName: about.Name, TimerName: tap.BenchmarkName,
			Procs: cmp.Or(added.Procs, usualProcs, runtime.GOMAXPROCS(0)), SeveralProcs: len(p.settings.CPUs) > 1,
			Units: []string{report.UnitTime, report.UnitBytes, report.UnitAllocs},
			PerOp: plan.PerOp, Launch: testTimeOf(r.calls), Loops: true, Calls: about, Harness: sites.Host + ".",
		}
		r.workloads = append(r.workloads, added.Workload())
	}
	return nil
}
