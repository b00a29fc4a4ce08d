package blocks

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// A body that moves to another function is as it was, like a callee that a change leaves alone. The
// searches aim for it, but a branch of it that no input can reach does not hold the verdict back.

// touched returns those of one side's declarations that the other does not have word for word.
func touched(side, other map[string][][]line) map[string][]line {
	found := map[string][]line{}
	for name, decls := range side {
		if len(decls) == 1 && !slices.Equal(texts(decls[0]), texts(counterpart(other[name], decls[0]))) {
			found[name] = decls[0]
		}
	}
	return found
}

// markMoved marks the changed blocks of a declaration that one of origins has, behind the same condition.
func (f *file) markMoved(found []Block, decl ast.Node, after []line, origins map[string][]line) {
	for name, origin := range origins {
		if name == declName(decl) || !areAkin(origin, after) {
			continue
		}
		against := slices.Clone(found)
		for i := range against {
			against[i].Changed, against[i].guarded = false, false
		}
		changed := f.markChanges(against, origin, after)
		markGuarded(against, decl, func(pos token.Pos) bool { return changed[f.line(pos)] })
		for i, b := range against {
			if found[i].Changed && !b.Changed && !b.guarded {
				found[i].Excuse = "have only moved"
			}
		}
	}
}

// areAkin reports whether two declarations are mostly the same. Where only
// a part moves, a return or an assignment in it may have lost its effect.
func areAkin(a, b []line) bool {
	const fewest = 4
	common := codeLines(b)
	for _, diff := range lcs.DiffLines(texts(a), texts(b)) {
		common -= codeLines(b[diff.ReplStart:diff.ReplEnd])
	}
	return common >= fewest && 3*common >= 2*max(codeLines(a), codeLines(b))
}

func codeLines(lines []line) (n int) {
	for _, l := range lines {
		if len(l.tokens) > 0 {
			n++
		}
	}
	return n
}
