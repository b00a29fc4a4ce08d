// Package explain is the explain command: one function's source, with what the
// compiler decided at each line and what the line cost in the last run.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/inspector"
	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/analysis/lookup"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/evidence/compiler"
	"github.com/pitstop/pitstop/internal/output/store"
	"github.com/pitstop/pitstop/internal/report"
)

// The kinds of decision that the compiler makes without saying so.
const (
	checkRemoved compiler.Kind = "bounds-check-removed"
	deadBranch   compiler.Kind = "dead-branch"
)

// Options say what to explain.
type Options struct {
	Func     string
	Packages []string
	Assembly bool
	// AllInstances gives the assembly of every instance of a generic function, not only the first.
	AllInstances bool
}

// A target is the function to explain, and what has been learnt of it so far.
type target struct {
	lookup.Func
	job  *job.Job
	pkg  *packages.Package
	node inspector.Cursor
	// build is the compilation that gives the function its code, and out is what that said.
	build build
	out   *compiler.Output
	notes []compiler.Decision
}

// Run puts the listing of one function into the report.
func Run(ctx context.Context, j *job.Job, opts Options) error {
	p, err := j.Open(ctx, opts.Packages)
	if err != nil {
		return err
	}
	v := variant.Of(p)
	fn, err := lookup.Find(v, opts.Func, "explain")
	if err != nil {
		return err
	}
	j.Progress.Step("compiling %s", fn.Pkg.ImportPath)
	pkg, node, err := fn.Load(ctx, v, false)
	if err != nil {
		return err
	}
	t := &target{Func: fn, job: j, pkg: pkg}
	t.node, _ = inspector.New(pkg.Syntax).Root().FindNode(node)
	if err := t.compile(ctx, v); err != nil {
		return err
	}
	t.notes = slices.DeleteFunc(slices.Clone(t.out.Decisions), func(d compiler.Decision) bool { return !t.holds(d) })
	t.noteHiddenAllocations()
	if err := t.noteCalls(ctx); err != nil {
		return err
	}
	t.noteRemovedChecks()
	if err := t.noteDeadBranches(ctx); err != nil {
		return err
	}
	return t.publish(opts)
}

func (t *target) publish(opts Options) error {
	r, file := t.job.Report, t.job.Project.Rel(t.File)
	source, err := t.build.variant.ReadFile(t.File)
	if err != nil {
		return err
	}
	r.Sources[file] = string(source)
	slices.SortStableFunc(t.notes, func(a, b compiler.Decision) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column, rank(a)-rank(b))
	})
	for _, d := range t.notes {
		// The instances of a generic function mostly agree, and are then said once.
		if rest, ok := strings.CutPrefix(d.Detail, d.About+" can"); ok && strings.Contains(d.About, "[") {
			d.Detail = d.Func + " can" + rest
		}
		decision := report.Decision{Kind: string(d.Kind), File: file, Line: d.Line, Column: d.Column, Detail: d.Detail}
		if !slices.Contains(r.Decisions, decision) {
			r.Decisions = append(r.Decisions, decision)
		}
	}
	listing := report.Listing{Place: report.Place{Pkg: t.Pkg.ImportPath, Func: t.Name, File: file, Line: t.Line}, EndLine: t.EndLine}
	if opts.Assembly {
		listing.Assembly = t.assembly(opts.AllInstances)
	}
	addCosts(r, &listing, store.For(t.job.Dir).List())
	r.Listings = []report.Listing{listing}
	r.Summary = summary(t.Name, r.Decisions)
	if len(r.Decisions) == 0 {
		r.Summary = "The compiler reports no decision in " + t.Name + "."
	}
	return nil
}

// rank puts an inlined call before what was decided within it.
func rank(d compiler.Decision) int {
	if d.Kind == compiler.Inline {
		return 0
	}
	return 1
}

func summary(name string, decisions []report.Decision) string {
	counts := map[compiler.Kind]int{}
	for _, d := range decisions {
		counts[compiler.Kind(d.Kind)]++
	}
	parts := []string{
		report.Plural(counts[compiler.Escape], "escape"),
		report.Plural(counts[compiler.Inline], "call") + " inlined",
		fmt.Sprintf("%s kept and %d removed", report.Plural(counts[compiler.BoundsCheck], "bounds check"), counts[checkRemoved]),
	}
	if n := counts[deadBranch]; n > 0 {
		parts = append(parts, report.Plural(n, "dead branch"))
	}
	return name + ": " + strings.Join(parts, ", ") + "."
}

// position is where the compiler would report pos.
func (t *target) position(pos token.Pos) token.Position { return t.pkg.Fset.Position(pos) }

// holds reports whether a decision lies in the function.
func (t *target) holds(d compiler.Decision) bool {
	return d.File == t.File && t.within(d, t.node.Node().Pos(), t.node.Node().End())
}

func (t *target) within(d compiler.Decision, from, to token.Pos) bool {
	start, end := t.position(from), t.position(to)
	return cmp.Or(d.Line-start.Line, d.Column-start.Column) >= 0 && cmp.Or(d.Line-end.Line, d.Column-end.Column) < 0
}

// isAt returns a test for the decisions at pos that have one of the kinds.
func (t *target) isAt(pos token.Pos, kinds ...compiler.Kind) func(compiler.Decision) bool {
	at := t.position(pos)
	return func(d compiler.Decision) bool {
		return d.Line == at.Line && d.Column == at.Column && slices.Contains(kinds, d.Kind)
	}
}

func (t *target) note(kind compiler.Kind, pos token.Pos, format string, args ...any) {
	if at := t.position(pos); at.Filename == t.File {
		t.notes = append(t.notes, compiler.Decision{Kind: kind, File: t.File, Line: at.Line, Column: at.Column, Detail: fmt.Sprintf(format, args...)})
	}
}

// declaration returns the declared function that is, or holds, the target. It is nil for a package variable's closure.
func (t *target) declaration() *ast.FuncDecl {
	for c := range t.node.Enclosing((*ast.FuncDecl)(nil)) {
		return c.Node().(*ast.FuncDecl)
	}
	return nil
}
