package benchcheck

import (
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/evidence/compiler"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/rules/benchdeadcode"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// deadTime is more than one cold operation takes once its work has been removed.
const deadTime = 200 * time.Microsecond

// A step is a statement of a timed loop whose work the compiler may have removed.
type step struct {
	benchmark
	stmt ast.Stmt
	expr ast.Expr // what it computes
	// dropped is set where nothing uses the result.
	dropped bool
}

// deadCode reads the machine code of the timed loops. Where a result is dropped
// and no call is left, it compiles the loop again with the result kept, and compares.
func (c *checker) deadCode(ctx context.Context, benchmarks []benchmark) error {
	var steps []step
	for _, s := range benchmarks {
		if s.PerOp < deadTime || len(s.timed) > 0 || s.parallel {
			steps = append(steps, s.steps()...)
		}
	}
	asIs, err := c.compile(ctx, steps, nil)
	if err != nil {
		if ctx.Err() == nil {
			c.result.warn("The benchmarks were not checked for work that the compiler removed: %s.", problem.Excerpt(err.Error(), 1))
		}
		return ctx.Err()
	}
	var doubtful []step
	for _, st := range steps {
		if f := st.removed(asIs); f != nil {
			if err := c.recordDead(ctx, st, *f); err != nil {
				return err
			}
		} else if left := countCode(asIs, st.src.span(st.stmt)); st.dropped && left.calls+left.stores == 0 && st.hasCode(asIs) {
			doubtful = append(doubtful, st)
		}
	}
	files, err := c.keepResults(doubtful)
	if err != nil {
		return err
	}
	kept, err := c.compile(ctx, doubtful, files)
	if err != nil {
		return ctx.Err() // the edit did not compile, which shows nothing either way
	}
	for _, st := range doubtful {
		if f := st.thinned(asIs, kept); f != nil {
			if err := c.recordDead(ctx, st, *f); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *checker) compile(ctx context.Context, steps []step, edited map[string][]byte) (*compiler.Output, error) {
	paths, files := map[string]bool{}, map[string]bool{}
	for _, st := range steps {
		paths[st.Target.Pkg], files[st.src.span(st.stmt).file] = true, true
	}
	opts := compiler.Options{Tests: true, Assembly: func(file string) bool { return files[file] }}
	return compiler.Compile(ctx, c.Variant.With(edited), slices.Sorted(maps.Keys(paths)), opts)
}

// recordDead records a fault, unless the benchmark may run other source and is too slow to be this.
func (c *checker) recordDead(ctx context.Context, st step, f fault) error {
	if st.ambiguous {
		if p, err := st.at(ctx, 10000, 3); err != nil || p.perOp > 2e-9 {
			return ctx.Err()
		}
	}
	c.record(st.benchmark, f)
	return nil
}

func (s benchmark) steps() []step {
	var steps []step
	for _, l := range s.loops {
		for _, stmt := range l.steps {
			lhs, rhs := sides(stmt)
			if _, declares := stmt.(*ast.DeclStmt); declares || len(rhs) != 1 || !s.src.InList(stmt) {
				continue
			}
			st := step{benchmark: s, stmt: stmt, expr: ast.Unparen(rhs[0])}
			st.dropped = results(s.src.TypeOf(st.expr)) > 0 && !slices.ContainsFunc(lhs, s.src.isUsed)
			_, isName := st.expr.(*ast.Ident)
			isComputed := !isName && s.src.TypesInfo.Types[st.expr].Value == nil
			thrownAway := st.dropped && isComputed && allBlank(lhs)
			if s.src.doesWork(stmt) || thrownAway {
				steps = append(steps, st)
			}
		}
	}
	return steps
}

func results(t types.Type) int {
	if tuple, ok := t.(*types.Tuple); ok {
		return tuple.Len()
	}
	return 1
}

func allBlank(exprs []ast.Expr) bool {
	return !slices.ContainsFunc(exprs, func(e ast.Expr) bool { return types.ExprString(e) != "_" })
}

// hasCode reports whether the function around the step was compiled by itself, not only inlined.
func (st step) hasCode(out *compiler.Output) bool {
	lines := st.src.span(st.src.Func(st.stmt))
	return slices.ContainsFunc(out.Funcs, func(f compiler.Func) bool { return f.File == lines.file && f.Line == lines.from })
}

// block returns the lines of the statements around the step, out to its loop or function.
func (st step) block() span {
	for c := range st.src.Cursor(st.stmt).Enclosing((*ast.BlockStmt)(nil)) {
		switch c.Parent().Node().(type) {
		case *ast.ForStmt, *ast.RangeStmt, *ast.FuncLit, *ast.FuncDecl:
			list := c.Node().(*ast.BlockStmt).List
			lines := st.src.span(list[0])
			lines.to = st.src.span(list[len(list)-1]).to
			return lines
		}
	}
	return st.src.span(st.stmt)
}

// removed finds a loop whose body has no instructions, or only stores what the compiler worked out.
func (st step) removed(out *compiler.Output) *fault {
	at := st.src.span(st.stmt)
	calls := st.src.work(st.stmt)
	inlined := len(out.At(compiler.Inline, at.file, at.from)) + len(out.At(compiler.Intrinsic, at.file, at.from))
	stillCalls := len(calls) > 0 && inlined == 0 && !st.dropped
	if stillCalls || !st.hasCode(out) {
		return nil
	}
	if len(st.loops) > 1 || st.block().from > st.src.span(st.loops[0].body).to && len(st.loops[0].steps) > 2 {
		return nil // a helper among other work
	}
	left := countCode(out, st.block())
	if assign, ok := st.stmt.(*ast.AssignStmt); ok && assign.Tok != token.ASSIGN && assign.Tok != token.DEFINE && left.loads == 0 {
		left.work-- // the += itself
	}
	switch {
	case left.all == 0 && st.dropped:
		return st.fault("times an empty loop: the compiler removed %s", "no instruction is left of the loop's body", "")
	case len(calls) > 0 && left.calls == 0 && left.work <= 0 && st.src.hasFixedNumbers(calls[0], st.loops[0].stmt):
		return st.fault("times no work: the compiler works out %s itself", "its arguments are constants, and the loop's body computes nothing",
			"Vary the argument, or read it from a package variable, so that the compiler cannot know it.")
	}
	return nil
}

// thinned finds a step that takes more instructions once its result is kept.
func (st step) thinned(asIs, kept *compiler.Output) *fault {
	lines := st.src.span(st.stmt)
	before, after := countCode(asIs, lines), countCode(kept, lines)
	lost := after.work + after.calls - before.work
	others := countCode(asIs, st.block())
	// Losing an instruction or two beside real work changes nothing.
	besideWork := others.calls > 0 || len(st.loops[0].steps) > 2 || before.work > 0 && st.src.mayWrite(st.expr)
	if lost < 1 || 4*lost < others.work || lost < 4 && besideWork {
		return nil
	}
	evidence := fmt.Sprintf("this line computes with %s, but with %d once its result is kept", report.Plural(before.work, "instruction"), before.work+lost)
	// An inner loop that has lost its body still takes a few instructions to count.
	const counting = 4
	if before.work > max(lost, counting) {
		f := st.fault("drops the result of %s, and the compiler removed some of the work behind it", evidence+"; most is left, so the benchmark still counts as valid", "")
		f.tolerable = true
		return f
	}
	return st.fault("drops the result of %s, and the compiler removed the work behind it", evidence, "")
}

func (st step) fault(message, evidence, remedy string) *fault {
	return &fault{rule: benchdeadcode.Rule, node: st.expr, message: fmt.Sprintf(message, brief(st.expr)), evidence: "compiler: " + evidence, remedy: remedy}
}

// keepResults returns the files of the steps, edited so that each result stays alive and no line moves.
func (c *checker) keepResults(steps []step) (map[string][]byte, error) {
	slices.SortStableFunc(steps, func(a, b step) int { return int(b.stmt.Pos() - a.stmt.Pos()) })
	files := map[string][]byte{}
	clauses := map[string]int{}
	for i, st := range steps {
		if i > 0 && steps[i-1].stmt == st.stmt {
			continue
		}
		file := st.src.Fset.File(st.stmt.Pos())
		data, ok := files[file.Name()]
		if !ok {
			var err error
			if data, err = c.Variant.ReadFile(file.Name()); err != nil {
				return nil, err
			}
		}
		if len(data) < file.Size() || !st.src.InTest(st.stmt) {
			continue
		}
		start, end := file.Offset(st.stmt.Pos()), file.Offset(st.stmt.End())
		expr := data[file.Offset(st.expr.Pos()):file.Offset(st.expr.End())]
		files[file.Name()] = slices.Concat(data[:start], []byte(st.keeping(string(data[start:end]), string(expr))), data[end:])
		clauses[file.Name()] = file.Offset(st.src.File(st.stmt.Pos()).Name.End())
	}
	for name, at := range clauses {
		files[name] = slices.Concat(files[name][:at], []byte(`; import pitstopruntime "runtime"`), files[name][at:])
	}
	return files, nil
}

// keeping returns the step's statement followed by a use of its results that costs only a store to the stack.
func (st step) keeping(stmt, expr string) string {
	var names []string
	if lhs, _ := sides(st.stmt); allBlank(lhs) {
		for i := range max(len(lhs), results(st.src.TypeOf(st.expr))) {
			names = append(names, fmt.Sprint("pitstop", i))
		}
		stmt = "{ " + strings.Join(names, ", ") + " := " + expr
	} else {
		for _, e := range lhs {
			if name := types.ExprString(e); name != "_" {
				names = append(names, name)
			}
		}
		stmt += "; {"
	}
	for _, name := range names {
		stmt += fmt.Sprintf("; { pitstop := %s; pitstopruntime.KeepAlive(&pitstop) }", name)
	}
	return stmt + " }"
}
