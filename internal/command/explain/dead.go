package explain

import (
	"bytes"
	"context"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/inspector"

	"github.com/pitstop/pitstop/internal/evidence/compiler"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// firstMark is the number that the first mark prints. It fits an immediate operand.
const firstMark = 1_871_000_000

// A branch is statements that run only on a condition.
type branch struct {
	open, end token.Pos // its brace or colon, and its end
	// fnOpen is the brace of the function around it.
	fnOpen token.Pos
	words  string
}

// noteDeadBranches finds the branches that can never run. Having no instructions
// does not show that: a live one may have become a conditional move. So each such
// branch gets a mark that prints a number, and is dead if the compiler drops that too.
func (t *target) noteDeadBranches(ctx context.Context) error {
	var bare []branch
	marks := map[token.Pos]int{}
	for c := range t.node.Preorder((*ast.BlockStmt)(nil), (*ast.CaseClause)(nil)) {
		if b, ok := branchAt(c); ok && t.isBare(b) && t.position(b.open).Filename == t.File {
			bare = append(bare, b)
			marks[b.open], marks[b.fnOpen] = firstMark+int(b.open-t.node.Node().Pos()), firstMark+int(b.fnOpen-t.node.Node().Pos())
		}
	}
	if len(bare) == 0 || !t.compiled() {
		return nil
	}
	kept, err := t.keptMarks(ctx, marks)
	if err != nil {
		t.job.Report.Warn("Dead branches are not shown, since the copy of %s that finds them failed: %s.", t.Name, problem.FirstLine(err))
		return ctx.Err()
	}
	var reported token.Pos
	for _, b := range bare {
		// Without the mark at its start, the whole function was dropped, and its branches say nothing.
		if b.open > reported && kept[marks[b.fnOpen]] && !kept[marks[b.open]] {
			t.notes = slices.DeleteFunc(t.notes, func(d compiler.Decision) bool { return t.within(d, b.open, b.end) })
			t.note(deadBranch, b.open, "%s, so this branch is removed as dead", b.words)
			reported = b.end
		}
	}
	return nil
}

func branchAt(c inspector.Cursor) (b branch, ok bool) {
	b.end = c.Node().End()
	switch n := c.Node().(type) {
	case *ast.CaseClause:
		b.open, b.words, ok = n.Colon, "this case is never chosen", len(n.Body) > 0
	case *ast.BlockStmt:
		b.open, ok = n.Lbrace, len(n.List) > 0
		switch parent := c.Parent().Node().(type) {
		case *ast.IfStmt:
			truth := "never"
			if parent.Body != n {
				truth = "always"
			}
			b.words = fmt.Sprintf("%s is %s true here", compiler.Tidy(types.ExprString(parent.Cond)), truth)
		case *ast.ForStmt:
			b.words = "this loop never runs"
		default:
			ok = false
		}
	}
	for fn := range c.Enclosing((*ast.FuncDecl)(nil), (*ast.FuncLit)(nil)) {
		if decl, isDecl := fn.Node().(*ast.FuncDecl); isDecl {
			b.fnOpen = decl.Body.Lbrace
		} else {
			b.fnOpen = fn.Node().(*ast.FuncLit).Body.Lbrace
		}
		break
	}
	return b, ok
}

// isBare reports whether the lines that a branch has to itself have no instructions.
func (t *target) isBare(b branch) bool {
	last := t.position(b.end).Line
	if c, ok := t.node.FindByPos(b.open, b.end); ok {
		if _, closesWithBrace := c.Node().(*ast.BlockStmt); closesWithBrace {
			last--
		}
	}
	for range t.instructions(t.position(b.open).Line+1, last) {
		return false
	}
	return true
}

// keptMarks compiles the file with a mark after each position, and returns the numbers that are in the code.
func (t *target) keptMarks(ctx context.Context, marks map[token.Pos]int) (map[int]bool, error) {
	source, err := t.build.variant.ReadFile(t.File)
	if err != nil {
		return nil, err
	}
	lines := bytes.SplitAfter(source, []byte("\n"))
	for _, pos := range slices.Backward(slices.Sorted(maps.Keys(marks))) {
		at := t.position(pos)
		if at.Line > len(lines) || at.Column < 1 || at.Column > len(lines[at.Line-1]) {
			return nil, fmt.Errorf("%s has no position %v", t.File, at)
		}
		line := lines[at.Line-1]
		lines[at.Line-1] = slices.Concat(line[:at.Column], fmt.Appendf(nil, "println(%d);", marks[pos]), line[at.Column:])
	}
	marked := t.build
	marked.variant = marked.variant.With(map[string][]byte{t.File: bytes.Join(lines, nil)})
	out, err := marked.run(ctx, t.File)
	if err != nil {
		return nil, err
	}
	kept := map[int]bool{}
	for _, f := range out.Funcs {
		for _, in := range f.Instructions {
			operand, _, _ := strings.Cut(in.Args, ",")
			if n, err := strconv.Atoi(strings.TrimPrefix(operand, "$")); err == nil && n >= firstMark {
				kept[n] = true
			}
		}
	}
	return kept, nil
}
