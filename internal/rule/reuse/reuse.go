// Package reuse writes the fixes that keep a scratch map or slice for its next
// use: above its loop, or in a pool between calls.
package reuse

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

// mostKeys is the size up to which a map is used again. Clearing one takes as long as it once was.
const mostKeys = "1<<10"

// A scratch is a local map or slice that starts empty and ends with its block.
type scratch struct {
	*rule.Pass
	d    *rule.Draft
	v    *types.Var
	stmt ast.Stmt // declares it
	init ast.Expr // nil for a nil slice
	loop ast.Stmt // above which it can be declared, or nil
}

func scratchOf(p *rule.Pass, v *types.Var) *scratch {
	if v == nil || !p.EndsWithBlock(v) || p.RunsOnce(p.Def(v)) {
		return nil
	}
	s := &scratch{Pass: p, v: v, stmt: p.Declaration(p.Def(v))}
	s.init, _ = p.Init(v)
	if s.stmt == nil || p.HasGoto(p.Func(s.stmt)) || !s.startsEmpty() {
		return nil
	}
	s.d = p.Draft(s.stmt, "use %s again; nothing refers to it afterwards, and it is emptied before each use", v.Name())
	s.loop = p.Outermost(s.stmt, func(loop ast.Stmt) bool { return p.InList(loop) && p.CanRaise(v, loop) })
	if s.loop == nil && p.Loop(s.stmt) != nil {
		return nil
	}
	return s
}

// startsEmpty reports whether the declaration gives no elements, and a size that nothing would miss.
func (s *scratch) startsEmpty() bool {
	if s.init == nil || s.IsEmptyMake(s.init) {
		return s.init != nil || s.StartsZero(s.v)
	}
	call, name := s.Call(s.init)
	if name != "make" || analysis.Is[*types.Slice](s.Under(call)) {
		return false
	}
	return s.Pure(call.Args[1]) && !s.MayPanic(call.Args[1]) && !s.Strands(call)
}

// Map returns a fix for a scratch map, or nil.
func Map(p *rule.Pass, v *types.Var) *rule.Draft {
	s := scratchOf(p, v)
	if s == nil || s.init == nil {
		return nil
	}
	if p.Reassigned(v) || !analysis.Is[*types.Map](v.Type().Underlying()) {
		return nil
	}
	// Its length must say how large it has been.
	if slices.ContainsFunc(p.Uses(v), func(id *ast.Ident) bool {
		call, name := p.Call(p.Parent(id))
		if call == nil || name == "len" {
			return false
		}
		return p.CalledDecl(call) == nil || p.Reaches(call, "a delete", s.deletes) != nil
	}) {
		return nil
	}
	d, name := s.d, v.Name()
	d.NeedGo("go1.21")
	if s.loop != nil {
		d.Move(s.loop)
		empty := d.Type(v.Type()) + "{}"
		d.AddAbove(s.loop, name+" := "+empty)
		d.Move(s.stmt)
		d.Replace(s.stmt, d.RuleCode(fmt.Sprintf("if %s(%s) > %s {\n%[2]s = %[4]s // clearing takes as long as the map once was\n}", d.Builtin("len"), name, mostKeys, empty))+
			"\n"+d.Builtin("clear")+"("+name+")")
		d.KeepsDuring(s.loop)
		return d
	}
	pool := s.declarePool(func(typ string) string { return typ + "{}" })
	d.Replace(s.stmt, d.RuleCode(fmt.Sprintf("%s := %s.Get().(%s)\ndefer func() {\nif %s(%[1]s) <= %[5]s {\n%s(%[1]s)\n%[2]s.Put(%[1]s)\n}\n}()",
		name, pool, d.Type(v.Type()), d.Builtin("len"), mostKeys, d.Builtin("clear"))))
	return d
}

func (s *scratch) deletes(_ types.Object, decl ast.Node) bool {
	return s.HasCall(decl, "delete") || s.HasCall(decl, "clear") || s.HasCall(decl, "maps.DeleteFunc")
}

// Slice returns a fix for a scratch slice that grows by appends, or nil. Its caller must check that nothing depends on the capacity.
func Slice(p *rule.Pass, v *types.Var) *rule.Draft {
	s := scratchOf(p, v)
	if s == nil || !analysis.Is[*types.Slice](v.Type().Underlying()) {
		return nil
	}
	d, name, elem := s.d, v.Name(), v.Type().Underlying().(*types.Slice).Elem()
	if slices.ContainsFunc(p.Uses(v), s.tellsNil) {
		d.Prove("%s is now empty where it was nil, or the other way round; check that this makes no difference", name)
	}
	if s.loop != nil {
		d.Move(s.loop)
		d.AddAbove(s.loop, "var "+name+" "+d.Type(v.Type()))
		d.Replace(s.stmt, name+" = "+name+"[:0]")
		d.KeepsDuring(s.loop)
		return d
	}
	release := ""
	if analysis.HoldsPointers(elem) {
		if !p.OnlyGrows(p.Def(v)) {
			d.Review("the pool keeps alive what the elements that were taken off pointed to; check that this is never large")
		}
		d.NeedGo("go1.21")
		release = d.Builtin("clear") + "(" + name + ")\n"
	}
	pool := s.declarePool(func(typ string) string { return rule.Code("@.new(") + typ + ")" })
	pooled := p.LocalName(s.stmt, "pooled", "pooled"+rule.Upper(name))
	d.Replace(s.stmt, d.RuleCode(fmt.Sprintf("%s := %s.Get().(*%s)\n%s := (*%[1]s)[:0]\ndefer func() {\nif %[5]s(%[4]s) <= %[6]s {\n%[7]s*%[1]s = %[4]s\n%[2]s.Put(%[1]s)\n}\n}()",
		pooled, pool, d.Type(v.Type()), name, d.Builtin("cap"), rule.MostKept(p.SizeOf(elem)), release)))
	// A slice that is cut at its front hides how large its array is.
	if slices.ContainsFunc(p.Setters(v), func(id *ast.Ident) bool {
		cut, ok := p.AssignedValue(id).(*ast.SliceExpr)
		return ok && (cut.Low != nil || cut.Slice3)
	}) {
		return nil
	}
	return d
}

// tellsNil reports whether a mention of the slice may tell nil from empty.
func (s *scratch) tellsNil(id *ast.Ident) bool {
	if test, ok := s.Parent(id).(*ast.BinaryExpr); ok {
		return test.Op == token.EQL || test.Op == token.NEQ
	}
	call, name := s.Call(s.Parent(id))
	if call == nil || s.Builtin(call) != "" {
		return false
	}
	if s.Converted(call) != nil {
		return !s.IsBasic(call, types.IsString)
	}
	// The library's plain readers take nil for empty, but may hand it back.
	isWrite := s.Callee(call) != nil && analysis.MovesBytes(s.Callee(call))
	if isWrite || strings.HasPrefix(name, "sort.") {
		return false
	}
	return !s.CallIs(call, analysis.OnlyReads) || analysis.Shares(s.TypeOf(call))
}

// declarePool adds a pool, whose new values fresh writes from the variable's type, and returns its name.
func (s *scratch) declarePool(fresh func(typ string) string) string {
	former := s.d.Move(s.Top(s.stmt))
	defer s.d.Move(former)
	return s.DeclarePool(s.d, s.stmt, s.v, fresh(s.d.Type(s.v.Type())))
}
