package benchcheck

import (
	"context"
	"fmt"
	"go/ast"
	"go/types"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules/benchsetuptimed"
	"github.com/pitstop/pitstop/internal/workload"
)

const (
	// leastSetup is a tenth of one of the referee's samples. Less than that bends no verdict.
	leastSetup = 2 * time.Millisecond
	// gravelySlow is a hundredth of a run of go test, and half a sample. Less is a finding, but leaves the benchmark valid.
	gravelySlow = 10 * time.Millisecond
	// profileTime gives about 30 samples, enough to see a line that takes most of the time.
	profileTime = 300 * time.Millisecond
	// leastSamples is the fewest that a share is worked out from.
	leastSamples = 8
)

func (s benchmark) hasTimedSetup() bool {
	return len(s.loops) > 0 && len(s.timed) > 0 && s.PerOp >= leastSetup
}

// setupOnce shows that a run's time has a large part that does not depend on b.N.
func (c *checker) setupOnce(ctx context.Context, s benchmark) (*fault, error) {
	// A slow benchmark is spared the longer runs if three operations take three times as long as one.
	if s.PerOp > 50*time.Millisecond {
		if three, err := s.at(ctx, 3, 1); err != nil || three.undisturbed().total() > 2.2*s.PerOp.Seconds() {
			return nil, err
		}
	}
	// Some of the time of a first run is lazy initialisation, which later ones do not repeat.
	one, err := s.again(ctx, 1, 3)
	if err != nil || one.total() < leastSetup.Seconds() || math.IsInf(one.perOp, 1) {
		return nil, err
	}
	const few = 9
	more, err := s.again(ctx, few, 2)
	if err != nil || more.undisturbed().total() > 3*one.total() {
		return nil, err
	}
	// Only a profile can tell set-up from a loop that works in large batches.
	runs := int(min(50, max(1, profileTime.Seconds()/one.total())))
	outside, inLoops, err := c.attribute(ctx, s, workload.Run{N: 1, Count: runs}, s.timed)
	if err != nil || 2*inLoops > slices.Max(outside) {
		return nil, err
	}
	stmt := s.timed[slices.Index(outside, slices.Max(outside))]
	f := &fault{
		rule: benchsetuptimed.Rule, node: stmt,
		message: fmt.Sprintf("times %s of set-up along with its loop", seconds(one.total())),
		evidence: fmt.Sprintf("measured: the whole run takes %s at N=1 and %s at N=%d, so the time per operation depends on how long it runs",
			seconds(one.total()), seconds(more.total()), few),
		remedy: "Call b.ResetTimer() just before the loop, or write the loop as for b.Loop(), which does that itself.",
	}
	if f.tolerable = one.total() < gravelySlow.Seconds(); f.tolerable {
		f.evidence += "; so little only blunts a comparison, and the benchmark still counts as valid"
	}
	if stmt.Pos() > s.loops[0].stmt.End() && stmt.End() <= s.body.End() && s.loops[0].stmt.Pos() >= s.body.Pos() {
		f.message = fmt.Sprintf("times %s of work after its loop", seconds(one.total()))
		f.remedy = "Call b.StopTimer() just after the loop."
	}
	return f, nil
}

func (s benchmark) hasSizedSetup() bool { return len(s.loops) > 0 && len(s.sizedByN) > 0 }

// setupSized looks for set-up that grows with b.N, and so never fades however long the run.
func (c *checker) setupSized(ctx context.Context, s benchmark) (*fault, error) {
	outside, inLoops, err := c.attribute(ctx, s, workload.Run{Time: profileTime / 3, Count: 3}, s.sizedByN)
	if err != nil {
		return nil, err
	}
	most := slices.Max(outside)
	if most+inLoops < leastSamples || most < inLoops {
		return nil, nil
	}
	share := float64(most) / float64(most+inLoops)
	return &fault{
		rule: benchsetuptimed.Rule, node: s.sizedByN[slices.Index(outside, most)], share: &share,
		message:  "times the making of its b.N inputs",
		evidence: fmt.Sprintf("measured: %d of %d CPU samples fall in this set-up, and the rest in the loop", most, most+inLoops),
		remedy:   "Call b.ResetTimer() just before the loop.",
	}, nil
}

// A handover is a step of a loop that makes the same value every time, and the later call that takes it.
type handover struct {
	stmt     ast.Stmt
	consumer string
	named    bool // the benchmark is named after the consumer
}

func (s benchmark) handovers() []handover {
	mentions := func(call *ast.CallExpr) bool {
		callee := typeutil.Callee(s.src.TypesInfo, call)
		return callee != nil && strings.Contains(strings.ToLower(s.RowName), strings.ToLower(callee.Name()))
	}
	var found []handover
	for _, l := range s.loops {
		for i, stmt := range l.steps {
			made, _ := sides(stmt)
			if calls := s.src.work(stmt); len(made) == 0 || len(calls) == 0 || slices.ContainsFunc(calls, mentions) || !s.src.invariant(stmt, l.stmt) {
				continue
			}
			for _, later := range slices.Backward(l.steps[i+1:]) {
				calls := slices.DeleteFunc(s.src.work(later), func(call *ast.CallExpr) bool { return !s.src.Mentions(call, s.src.variable(made[0])) })
				if len(calls) == 0 || isClerical(calls[0]) && !mentions(calls[0]) {
					continue
				}
				found = append(found, handover{stmt, brief(calls[0].Fun), slices.ContainsFunc(calls, mentions)})
				break
			}
		}
	}
	return found
}

// isClerical reports whether a call's name says that it only checks, logs, keeps or frees a result.
func isClerical(call *ast.CallExpr) bool {
	name := strings.ToLower(types.ExprString(call.Fun))
	words := []string{"close", "free", "release", "stop", "cancel", "put", "reset", "keepalive", "check", "assert", "require", "verify", "log", "print", "report", "equal", "sink", "len", "size", "use"}
	return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(name, word) || strings.Contains(name, "."+word) })
}

func (s benchmark) hasSetupInLoop() bool { return len(s.handovers()) > 0 }

// setupInLoop shows that the loop spends its time making the input of the call that it is about.
func (c *checker) setupInLoop(ctx context.Context, s benchmark) (*fault, error) {
	handovers := s.handovers()
	stmts := make([]ast.Stmt, len(handovers))
	for i, h := range handovers {
		stmts[i] = h.stmt
	}
	making, rest, err := c.attribute(ctx, s, workload.Run{Time: profileTime}, stmts)
	if err != nil {
		return nil, err
	}
	most := slices.Max(making)
	for _, n := range making {
		rest += n
	}
	h, share := handovers[slices.Index(making, most)], float64(most)/float64(max(rest, 1))
	dominates := share >= 0.95 || share >= 0.7 && h.named
	if rest < leastSamples || !dominates {
		return nil, nil
	}
	return &fault{
		rule: benchsetuptimed.Rule, node: h.stmt, share: &share, tolerable: true,
		message:  fmt.Sprintf("spends %s of its time making the input of %s again", report.Percent(share), h.consumer),
		evidence: fmt.Sprintf("measured: %d of %d CPU samples in the loop fall on this line, whose arguments never change", most, rest),
		remedy: fmt.Sprintf("Move this line above the loop, if %s leaves its input as it is and is what you mean to measure. "+
			"This may be meant, so the benchmark still counts as valid.", h.consumer),
	}, nil
}

// attribute profiles a run. It counts the samples under each of stmts, and those under the rest of the loops.
func (c *checker) attribute(ctx context.Context, s benchmark, run workload.Run, stmts []ast.Stmt) (each []int64, inLoops int64, err error) {
	each, inLoops, err = c.sample(ctx, s, run, stmts)
	// On a busy machine, a run of fixed length gets little of the CPU.
	if err == nil && run.Time > 0 && slices.Max(each) > inLoops && slices.Max(each) < 2*leastSamples {
		run.Time *= time.Duration(min(10, 1+3*leastSamples/slices.Max(each)))
		return c.sample(ctx, s, run, stmts)
	}
	return each, inLoops, err
}

func (c *checker) sample(ctx context.Context, s benchmark, run workload.Run, stmts []ast.Stmt) (each []int64, inLoops int64, err error) {
	path := c.Variant.Project.Go.Scratch.Path("cpu.pprof")
	run.TestArgs = []string{"-test.cpuprofile=" + path}
	if _, err := s.run(ctx, run); err != nil {
		return nil, 0, err
	}
	each = make([]int64, len(stmts))
	data, _ := os.ReadFile(path)
	p, unreadable := profile.Parse(s.Name, data)
	if unreadable != nil {
		return each, 0, nil // no samples, or TestMain has a profiler of its own
	}
	under := func(stack profile.Stack, n ast.Node) bool {
		lines := s.src.span(n)
		return slices.ContainsFunc(stack, func(f profile.Frame) bool {
			// With -trimpath a profile has no real paths, but the package tells the folder.
			return strings.TrimSuffix(f.Pkg, "_test") == s.Target.Pkg && lines.holds(filepath.Join(c.Variant.Project.Package(s.Target.Pkg).Dir, filepath.Base(f.File)), f.Line)
		})
	}
	for _, sample := range p.Samples {
		stack := p.StackOf(sample)
		if i := slices.IndexFunc(stmts, func(stmt ast.Stmt) bool { return under(stack, stmt) }); i >= 0 {
			each[i] += sample.Values[0]
		} else if slices.ContainsFunc(s.loops, func(l *loop) bool { return under(stack, l.stmt) }) {
			inLoops += sample.Values[0]
		}
	}
	return each, inLoops, nil
}
