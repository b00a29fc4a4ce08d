package charclass

import (
	"go/ast"
	"go/types"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A set is one that is the same whenever the program uses it.
type set struct {
	expr ast.Expr
	// named is the package-level constant or variable that it is, or nil.
	named types.Object
	// chars are its characters, if they are known.
	chars string
	known bool
}

func (s set) isASCII() bool {
	return s.known && !strings.ContainsFunc(s.chars, func(r rune) bool { return r >= utf8.RuneSelf })
}

// isPlain reports whether looking for a rune's text finds just what looking for the rune does.
func (s set) isPlain() bool { return s.known && !strings.ContainsRune(s.chars, utf8.RuneError) }

// fixedSet reads a constant, a literal, or a package variable that never changes.
func fixedSet(p *rule.Pass, e ast.Expr) (s set, ok bool) {
	e = ast.Unparen(e)
	if from := p.Converted(e); from != nil && p.IsSliceOf(e, types.Byte) {
		e = from
	}
	s.expr = e
	// An array's literal need not list all that it holds.
	if !analysis.Is[*types.Array](p.Under(e)) {
		s.chars, s.known = charsOf(p, e)
	}
	if id, isName := e.(*ast.Ident); isName && analysis.Global(p.TypesInfo.Uses[id]) {
		s.named = p.TypesInfo.Uses[id]
	}
	if v := p.Var(e); v != nil && !p.Fixed(v) {
		return s, false
	}
	return s, s.known || s.named != nil && p.Def(s.named) != nil
}

func isNamedArray(p *rule.Pass, e ast.Expr) bool {
	return analysis.Is[*types.Array](p.Under(e)) && analysis.Is[*ast.Ident](e) && analysis.Global(p.Var(e))
}

func charsOf(p *rule.Pass, e ast.Expr) (string, bool) {
	source := p.Source(e)
	if from := p.Converted(source); from != nil && !p.IsConstant(source) {
		if v := p.Var(from); v != nil && !p.Fixed(v) {
			return "", false
		}
		chars, known := charsOf(p, from)
		return chars, known && utf8.ValidString(chars)
	}
	lit, ok := source.(*ast.CompositeLit)
	if !ok {
		return p.StringValue(source)
	}
	var chars []byte
	for _, element := range lit.Elts {
		n, known := p.IntValue(element)
		text, isText := p.StringValue(element)
		switch {
		case isText && len(text) == 1:
			chars = append(chars, text[0])
		case !known || !utf8.ValidRune(rune(n)):
			return "", false
		case p.IsSliceOf(lit, types.Byte):
			chars = append(chars, byte(n))
		default:
			chars = utf8.AppendRune(chars, rune(n))
		}
	}
	return string(chars), true
}

// text returns the set as a string, at package level.
func (s set) text(p *rule.Pass) string {
	switch {
	case s.named != nil && p.IsExactly(s.expr, types.String):
		return s.named.Name()
	case s.named != nil && p.IsSliceOf(s.expr, types.String):
		return rule.Std("strings.Join") + "(" + s.named.Name() + `, "")`
	case isNamedArray(p, s.expr):
		return rule.Code("@.string") + "(" + s.named.Name() + "[:])"
	case s.named != nil:
		return rule.Code("@.string") + "(" + s.named.Name() + ")"
	case p.IsConstant(s.expr) && p.IsExactly(s.expr, types.String) && onlyGlobals(p, s.expr):
		return p.Text(s.expr)
	}
	return strconv.Quote(s.chars)
}

func onlyGlobals(p *rule.Pass, e ast.Expr) bool {
	return !analysis.Any(e, func(id *ast.Ident) bool {
		obj := p.TypesInfo.Uses[id]
		return obj.Pkg() != p.Pkg || !analysis.Global(obj)
	})
}

// A table is a package variable, which every fix that needs it declares alike.
type table struct {
	name  string
	above ast.Node // the first code that needed it
}

// table returns the name of the table of a set, and declares it.
func (s set) table(p *rule.Pass, d *rule.Draft, k kind) string {
	builder, suffix, size := "byteTable", "Table", int64(256)
	if k == position {
		builder, suffix, size = "byteIndexes", "Indexes", 256*8
	}
	type key struct {
		text, builder string
		file          *ast.File // nil where every build has it
	}
	home := key{s.text(p), builder, p.File(s.expr.Pos())}
	if p.InEveryBuild(s.expr.Pos()) && !p.Generated(s.expr.Pos()) {
		home.file = nil
	}
	t := analysis.Cached(p.Package, "table of a set", home, func() table {
		stem := rule.Lower(p.Owner(s.expr).Name())
		if id, ok := s.expr.(*ast.Ident); ok {
			stem = rule.Lower(id.Name)
		}
		return table{p.GlobalName(stem + suffix), s.expr}
	})
	p.GuardStartUp(d, s.expr)
	d.KeepsForGood(size)
	defer d.Move(d.Move(t.above))
	d.DeclareOnce(t.above, "var "+t.name+" = "+d.Helper(builder, helpers[builder])+"("+home.text+")")
	return t.name
}

// release tidies away a local variable that only named the set.
func (s set) release(p *rule.Pass, d *rule.Draft, gone ast.Node) {
	v := p.Var(s.expr)
	if v == nil || analysis.Global(v) {
		return
	}
	// Another fix may take its other uses, and then it would not compile.
	if stmt := p.Declaration(p.Def(v)); stmt != nil && len(p.UsesIn(v, gone)) == len(p.Uses(v)) {
		d.Delete(stmt)
	} else {
		p.Release(d, s.expr)
	}
}
