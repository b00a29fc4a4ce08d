package splitforpart

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// cut handles uses that need no more than the text before and after the first separator.
func (s *split) cut() *rule.Draft {
	uses := slices.DeleteFunc(slices.Clone(s.uses), func(use ast.Expr) bool { return s.joinsRest(use) != nil })
	n := s.neededBy(uses)
	needsMore := n == 0 && len(uses) > 0 || n > 3
	grows := s.pkg == "bytes" && slices.ContainsFunc(uses, s.mayGrow)
	if needsMore || grows || s.separator() == "" {
		return nil
	}
	d := s.Draft(s.call, "cut the text at its first separator, which gives the same parts without a slice")
	call := fmt.Sprintf("%s(%s, %s)", s.cutter(d), s.arg(0), s.arg(1))
	if s.parts == nil {
		return s.cutFirst(d, call)
	}
	decl, ok := s.Parent(s.call).(*ast.AssignStmt)
	if !ok || len(decl.Lhs) != 1 {
		return nil
	}
	c := cutting{split: s, d: d, decl: decl, names: [3]string{"_", "_", "_"}}
	for _, use := range s.uses {
		if !c.rewrite(use) {
			return nil
		}
	}
	if c.names == [3]string{"_", "_", "_"} {
		return nil
	}
	d.Replace(decl, strings.Join(c.names[:], ", ")+" := "+call)
	return d
}

// mayGrow reports whether a use lets code append to a part, or slice past its end. Split leaves it no room, but Cut does.
func (s *split) mayGrow(use ast.Expr) bool {
	part, ok := s.Parent(use).(*ast.IndexExpr)
	return ok && (s.UsageOf(part) != 0 || s.seesRoom(part))
}

// seesRoom reports whether code may ask for the capacity of e, or slice it with an end.
func (s *split) seesRoom(e ast.Expr) bool {
	if to := s.Targets(e); len(to) == 1 && s.Var(to[0]) != nil {
		return slices.ContainsFunc(s.Uses(s.Var(to[0])), func(id *ast.Ident) bool { return id.Pos() > e.End() && s.seesRoom(id) })
	}
	if cut, ok := s.Parent(e).(*ast.SliceExpr); ok {
		return cut.High != nil || s.seesRoom(cut)
	}
	hasEnd := func(cut *ast.SliceExpr) bool { return cut.High != nil && analysis.Is[*types.Slice](s.Under(cut.X)) }
	if decl := s.CalledDecl(s.Parent(e)); decl != nil {
		return analysis.Any(decl, hasEnd)
	}
	return s.Called(s.Parent(e)) == "cap"
}

// joinsRest returns the call if a use is strings.Join(parts[1:], sep).
func (s *split) joinsRest(use ast.Expr) *ast.CallExpr {
	if rest, join := s.rejoined(use); join != nil && rest.High == nil && s.HasValue(rest.Low, "1") {
		return join
	}
	return nil
}

// rejoined recognises strings.Join(parts[i:j], sep), with the separator that made the parts.
func (s *split) rejoined(use ast.Expr) (*ast.SliceExpr, *ast.CallExpr) {
	some, ok := s.Parent(use).(*ast.SliceExpr)
	if !ok {
		return nil, nil
	}
	if join, name := s.Call(s.Parent(some)); name == "strings.Join" && s.pkg == "strings" {
		if sep, _ := s.StringValue(join.Args[1]); sep == s.separator() {
			return some, join
		}
	}
	return nil, nil
}

// cutFirst handles strings.Split(s, sep)[0].
func (s *split) cutFirst(d *rule.Draft, call string) *rule.Draft {
	if k, ok := s.position(s.call); !ok || k != 0 {
		return nil
	}
	index := s.Parent(s.call).(ast.Expr)
	if stmt, ok := s.Parent(index).(*ast.AssignStmt); ok && len(stmt.Lhs) == 1 && s.Targets(index) != nil {
		d.InsertAfter(stmt.Lhs[0], ", _, _")
		d.Replace(index, call)
		return d
	}
	host := s.Host(index)
	if host == nil {
		return nil
	}
	name := s.LocalName(host, "first", "before")
	d.AddAbove(host, name+", _, _ := "+call)
	d.Replace(index, name)
	return d
}

// A cutting replaces the uses of the parts by the results of Cut.
type cutting struct {
	*split
	d     *rule.Draft
	decl  ast.Stmt
	names [3]string
}

func (c *cutting) name(i int) string {
	if c.names[i] == "_" {
		c.names[i] = c.LocalName(c.decl, [][]string{{"before", "head"}, {"after", "tail"}, {"found", "hasSep"}}[i]...)
	}
	return c.names[i]
}

// lengths stands for every number of parts that the call can give: 3 is "more than two".
func (c *cutting) lengths() []int64 {
	if c.limit == 2 {
		return []int64{1, 2}
	}
	return []int64{1, 2, 3}
}

func (c *cutting) rewrite(use ast.Expr) bool {
	if join := c.joinsRest(use); join != nil {
		c.d.Replace(join, c.d.Copied(join, c.name(1)))
		return true
	}
	if k, ok := c.position(use); ok {
		// The second part is all that follows the separator only if there are just two.
		if k > 1 || k == 1 && !slices.Equal(c.possible(use), []int64{2}) {
			return false
		}
		c.d.Replace(c.Parent(use), c.name(int(k)))
		return true
	}
	test, _ := c.lengthTest(use)
	one, two, more := test.holds(1), test.holds(2), test.holds(c.lengths()[len(c.lengths())-1])
	countsOn := c.limit != 2 && test.holds(3) != test.holds(max(test.n+1, 4))
	writable := c.VisibleAt(c.call.Args[1], use) && c.IsExactly(test.expr, types.Bool)
	alwaysSame := one == two && two == more
	if alwaysSame || countsOn || !writable {
		return false
	}
	not := map[bool]string{false: "!"}
	var text string
	if two == more {
		text = not[two] + c.name(2)
	} else if c.pkg == "bytes" {
		return false // the bytes may have changed since the call
	} else {
		text = fmt.Sprintf("%s%s(%s, %s)", not[more], c.d.QualifyAt(use, "strings", "Contains"), c.name(1), c.arg(1))
		if one != two {
			text = not[two] + c.name(2) + map[bool]string{true: " && ", false: " || "}[two] + text
			if outer, ok := c.Parent(test.expr).(*ast.BinaryExpr); ok && !(outer.Op == token.LOR || outer.Op == token.LAND && two) {
				text = "(" + text + ")"
			}
		}
	}
	c.d.Replace(test.expr, text)
	return true
}

// possible returns the lengths with which n can be reached.
func (c *cutting) possible(n ast.Node) []int64 {
	return slices.DeleteFunc(c.lengths(), func(length int64) bool { return !c.HasGoto(c.Func(c.decl)) && c.unreachable(n, length) })
}

func (c *cutting) unreachable(n ast.Node, length int64) bool {
	for outer := c.Parent(n); outer != nil; n, outer = outer, c.Parent(outer) {
		switch outer := outer.(type) {
		case *ast.IfStmt:
			inBody := n == outer.Body && c.is(outer.Cond, length, false)
			inElse := n == outer.Else && c.is(outer.Cond, length, true)
			if inBody || inElse {
				return true
			}
		case *ast.BinaryExpr:
			shortCircuits := outer.Op == token.LAND || outer.Op == token.LOR
			if shortCircuits && analysis.Within(n, outer.Y) && c.is(outer.X, length, outer.Op == token.LOR) {
				return true
			}
		}
		list, i := c.Siblings(n)
		for _, earlier := range analysis.Between(list[:i], analysis.Span{From: c.decl.Pos(), To: n.Pos()}) {
			if guard, ok := earlier.(*ast.IfStmt); ok && c.is(guard.Cond, length, true) && c.Leaves(guard.Body) {
				return true
			}
		}
	}
	return false
}

// is reports whether cond certainly has the given value when there are so many parts.
func (c *cutting) is(cond ast.Expr, length int64, value bool) bool {
	e, ok := ast.Unparen(cond).(*ast.BinaryExpr)
	switch {
	case !ok:
		return false
	case e.Op == token.LOR && value, e.Op == token.LAND && !value:
		return c.is(e.X, length, value) || c.is(e.Y, length, value)
	}
	return slices.ContainsFunc(c.uses, func(use ast.Expr) bool {
		test, ok := c.lengthTest(use)
		return ok && test.expr == e && test.holds(length) == value
	})
}
