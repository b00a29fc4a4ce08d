// Package splitforpart is the cause split-for-part.
package splitforpart

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "split-for-part",
	Area:   "A dear way to do it",
	Title:  "splitting a whole text for a part of it",
	Why:    "Split and Fields scan the text twice and allocate a slice of every part, though the code wants only a few parts, or one at a time.",
	Remedy: "Use Cut, Index or Count, or range over SplitSeq or FieldsSeq.",
	Before: `user := strings.Split(address, "@")[0]`,
	After:  `user, _, _ := strings.Cut(address, "@")`,
	HoldsBack: []string{
		"Cut is used only for a constant separator that is not empty, and only where a missing part could not have caused a panic.",
		"Cut is used on bytes only if the parts are just read: appending to one would overwrite the next, and slicing past its end would not panic.",
		"Ranging over bytes lazily is graded review if the loop may change them.",
		"A loop that may look at the depth of the stack, as a logger or unknown code may, uses Cut in place of an iterator, or is graded review.",
		"A slice that is changed, joined or appended to goes on the stack, unless it leaves its function or the code can tell its capacity.",
		"The iterators need Go 1.24. Before Go 1.18, a short function stands in for strings.Cut.",
	},
}, find)

// A split is one call.
type split struct {
	*rule.Pass
	call    *ast.CallExpr
	pkg, fn string
	limit   int64      // of SplitN; -1 for none
	parts   *types.Var // the variable that it declares, if that is never set again
	uses    []ast.Expr // the mentions of parts, or the call itself
}

func find(p *rule.Pass) {
	for call := range analysis.Nodes[*ast.CallExpr](p.Package) {
		name := p.Called(call)
		s := split{Pass: p, call: call, limit: -1, uses: []ast.Expr{call}}
		s.pkg, s.fn, _ = strings.Cut(name, ".")
		if s.pkg != "strings" && s.pkg != "bytes" || !slices.Contains([]string{"Split", "SplitN", "SplitAfter", "Fields", "FieldsFunc"}, s.fn) {
			continue
		}
		site := rule.Site{Node: call, Costs: []rule.Cost{p.Cost(call, name, s.pkg+".genSplit")}}
		if !s.follow() {
			s.findWhole(site)
			continue
		}
		if s.onlyRange() != nil {
			site.Title = "splitting a text into a slice only to loop over it"
		}
		if s.readLimit() {
			site.Fixes = []*rule.Draft{s.fix()}
		}
		if len(site.Fixes) == 0 || site.Fixes[0] == nil {
			site.Fixes, site.Doubtful = []*rule.Draft{s.wholeOnStack()}, true
			site.Withheld = "no edit is certain for how the parts are used here"
		}
		p.Found(site)
	}
}

// follow finds the uses of the result, and reports whether none of them wants the slice as a whole.
func (s *split) follow() bool {
	if to := s.Targets(s.call); len(to) == 1 {
		v := s.Var(to[0])
		if v == nil || v.Kind() != types.LocalVar {
			return false
		}
		s.uses = nil
		for _, id := range s.Uses(v) {
			if !s.Assigned(id) {
				s.uses = append(s.uses, id)
			}
		}
		if s.Def(v) == to[0] && !s.Reassigned(v) {
			s.parts = v
		}
	}
	return len(s.uses) > 0 && !slices.ContainsFunc(s.uses, s.wantsWhole)
}

func (s *split) wantsWhole(e ast.Expr) bool {
	switch outer := s.Parent(e).(type) {
	case *ast.IndexExpr:
		return s.Sets(outer)
	case *ast.SliceExpr:
		return s.wantsWhole(outer) && s.Called(s.Parent(outer)) != s.pkg+".Join"
	case *ast.CallExpr:
		return s.Builtin(outer) != "len"
	}
	return !analysis.Is[*ast.RangeStmt](s.Parent(e))
}

// readLimit reports whether the call's arguments are plain enough for an edit.
func (s *split) readLimit() (ok bool) {
	if s.fn == "SplitN" && len(s.call.Args) == 3 {
		if s.limit, ok = s.IntValue(s.call.Args[2]); !ok || s.limit == 0 || s.limit == 1 {
			return false
		}
	}
	return len(s.call.Args) == s.Callee(s.call).Signature().Params().Len() && (s.parts != nil || s.uses[0] == s.call)
}

func (s *split) fix() *rule.Draft {
	for _, try := range []func() *rule.Draft{s.iterate, s.count, s.last, s.cut, s.onStack, s.limited} {
		if d := try(); d != nil && !d.Refused() {
			return d
		}
	}
	return s.iterate()
}

// separator returns the separator of Split or SplitN if it is a constant, and otherwise "".
func (s *split) separator() string {
	if s.fn != "Split" && s.fn != "SplitN" {
		return ""
	}
	sep := s.call.Args[1]
	if from := s.Converted(sep); from != nil && s.pkg == "bytes" {
		sep = from
	}
	text, _ := s.StringValue(sep)
	return text
}

// position returns k for a use such as parts[k].
func (s *split) position(use ast.Expr) (int64, bool) {
	if index, ok := s.Parent(use).(*ast.IndexExpr); ok {
		return s.IntValue(index.Index)
	}
	return 0, false
}

// A lengthTest is a use such as len(parts) < 2.
type lengthTest struct {
	expr *ast.BinaryExpr
	op   token.Token // as if the length were on the left
	n    int64
}

var mirrored = map[token.Token]token.Token{
	token.EQL: token.EQL, token.NEQ: token.NEQ, token.LSS: token.GTR, token.GTR: token.LSS, token.LEQ: token.GEQ, token.GEQ: token.LEQ,
}

func (s *split) lengthTest(use ast.Expr) (t lengthTest, ok bool) {
	length, name := s.Call(s.Parent(use))
	if name != "len" {
		return t, false
	}
	if t.expr, ok = s.Parent(length).(*ast.BinaryExpr); !ok || mirrored[t.expr.Op] == token.ILLEGAL {
		return t, false
	}
	other := t.expr.Y
	if t.op = t.expr.Op; ast.Unparen(other) == length {
		other, t.op = t.expr.X, mirrored[t.op]
	}
	t.n, ok = s.IntValue(other)
	return t, ok
}

func (t lengthTest) holds(length int64) bool {
	return constant.Compare(constant.MakeInt64(length), t.op, constant.MakeInt64(t.n))
}

// needed returns how many parts decide every use, or 0 if all of them do.
func (s *split) needed() int64 { return s.neededBy(s.uses) }

func (s *split) neededBy(uses []ast.Expr) (n int64) {
	for _, use := range uses {
		if k, ok := s.position(use); ok && k < 1<<20 {
			n = max(n, k+1)
		} else if t, ok := s.lengthTest(use); ok && t.n < 1<<20 {
			n = max(n, t.n, 1)
			if t.holds(t.n) != t.holds(t.n+1) {
				n = max(n, t.n+1)
			}
		} else {
			return 0
		}
	}
	return n
}

func (s *split) arg(i int) string { return s.Text(s.call.Args[i]) }
