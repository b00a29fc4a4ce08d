package serialwork

import (
	"go/ast"
	"os"
	"slices"

	"golang.org/x/tools/go/packages"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/evidence/profile"
)

// A Path is a chain of calls in the user's code, the outermost first, with absolute file names.
type Path struct {
	Frames  []profile.Frame
	Samples int
}

// A Loop is one whose rounds look independent.
type Loop struct {
	// At is its costliest line.
	At      profile.Frame
	Samples int
	// Runs is how many times the loops around it run it.
	Runs float64

	byLine map[int]int
}

// Find returns the outermost loops on the paths whose rounds look independent.
// It stops at a dependent loop of unknown length, since each run of a loop
// inside that one may be too short to share out.
func Find(pkgs []*packages.Package, paths []Path) []*Loop {
	prog := &program{analysis.NewProgram(pkgs, os.ReadFile), map[ast.Stmt]bool{}}
	var loops []*Loop
	byStmt := map[ast.Stmt]*Loop{}
	for _, path := range paths {
		stmt, at, runs := prog.outermostIndependent(path)
		if stmt == nil {
			continue
		}
		l := byStmt[stmt]
		if l == nil {
			l = &Loop{At: at, byLine: map[int]int{}}
			byStmt[stmt], loops = l, append(loops, l)
		}
		l.Samples += path.Samples
		l.Runs = max(l.Runs, runs)
		if l.byLine[at.Line] += path.Samples; l.byLine[at.Line] > l.byLine[l.At.Line] {
			l.At = at
		}
	}
	return loops
}

type program struct {
	*analysis.Program
	independent map[ast.Stmt]bool
}

func (p *program) outermostIndependent(path Path) (loop ast.Stmt, at profile.Frame, runs float64) {
	runs = 1
	seen := map[string]bool{}
	for _, frame := range path.Frames {
		if seen[frame.Name] {
			break // recursion repeats it an unknown number of times
		}
		seen[frame.Name] = true
		pkg, nodes := p.OnLine(frame.File, frame.Line)
		for _, n := range nodes {
			if !repeatsLine(pkg, n, nodes) {
				continue
			}
			loop := n.(ast.Stmt)
			if p.isIndependent(pkg, loop) {
				return loop, frame, runs
			}
			limit := pkg.CounterOf(loop).To
			if over, ok := loop.(*ast.RangeStmt); ok {
				limit = over.X
			}
			rounds, known := pkg.IntValue(limit)
			if !known {
				return nil, at, 0
			}
			runs *= float64(max(rounds, 1))
		}
	}
	return nil, at, 0
}

// repeatsLine reports whether n, one of the nodes on a line, is a loop that runs that line again and again.
func repeatsLine(p *analysis.Package, n ast.Node, nodes []ast.Node) bool {
	loop, ok := n.(*ast.RangeStmt)
	if !ok {
		return analysis.Is[*ast.ForStmt](n)
	}
	// What is ranged over is computed once, before the first round.
	works := analysis.Any(loop.X, func(call *ast.CallExpr) bool { return p.Builtin(call) == "" && p.Converted(call) == nil })
	return !works || !slices.Contains(nodes, ast.Node(loop.X))
}
