package twin

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/piece"
)

const buffer = "bytes.Buffer"

// A writer is a function whose only result is a new text: what it wrote to a Builder
// or a Buffer of its own, or a concatenation. Its twin writes to the caller's, or appends to the caller's slice.
type writer struct {
	*function
	sinkType string // piece.Builder or buffer
	// appends says that the twin takes a slice and returns it, and that the sink is a Buffer around that.
	appends bool
	// tests are the comparisons of its Len with 0.
	tests []*ast.BinaryExpr
	// sink and offset name the twin's parameter and its length on entry, once they are chosen.
	sink, offset string
}

// writerOf returns the function that n calls, if that can write to a sink of the given type.
func writerOf(p *rule.Pass, n ast.Node, sinkType string) *writer {
	home, decl := p.HomeOfCall(n)
	if decl == nil {
		return nil
	}
	return analysis.Cached(home.Package, "writer to a "+sinkType, decl, func() *writer {
		w := &writer{function: functionOf(home, decl, "write"), sinkType: sinkType}
		if w.function == nil || w.result().Name() != "" {
			return nil
		}
		if sinkType == piece.Slice {
			w.verb, w.sinkType, w.appends = "append", buffer, true
		}
		if !w.appends && w.obj.Signature().Results().Len() > 1 || !w.read() {
			return nil
		}
		return w
	})
}

func (w *writer) givesBytes() bool { return analysis.IsBytes(w.result().Type()) }

// read reports whether the function is a writer.
func (w *writer) read() bool {
	givesString := types.Identical(w.result().Type(), types.Typ[types.String])
	if !givesString && !(w.givesBytes() && w.sinkType == buffer) {
		return false
	}
	var others []*ast.ReturnStmt
	for _, ret := range w.returns {
		v := w.contentOf(ret)
		switch {
		case len(ret.Results) != w.obj.Signature().Results().Len():
			return false
		case v != nil && (w.built == nil || w.built == v):
			w.built = v
			w.allocates(ret)
		case w.givesBytes() && !w.IsNil(ret.Results[0]):
			return false
		case w.givesBytes():
			others = append(others, ret)
		default:
			others = append(others, ret)
			if makesString(piece.Split(w.Pass, ret.Results[0])) {
				w.allocates(ret)
			}
		}
	}
	if w.built == nil {
		return len(w.allocations) > 0 && w.spoilsNoCaller()
	}
	if _, ok := w.canBeParameter(); !ok || !w.startsEmpty() {
		return false
	}
	// What is written cannot be taken back, so any other result must come before it.
	firstWrite := analysis.Holding(w.decl.Body.List, w.Uses(w.built)[0])
	if !w.appends && slices.ContainsFunc(others, func(ret *ast.ReturnStmt) bool { return ret.End() > firstWrite.Pos() }) {
		return false
	}
	return !slices.ContainsFunc(w.Uses(w.built), func(id *ast.Ident) bool { return !w.staysInside(id) || !w.readMention(id) })
}

// makesString reports whether a text is a new string, and not one that is there already.
func makesString(text piece.List) bool {
	return len(text) > 1 || slices.ContainsFunc(text, func(c piece.Piece) bool { return c.Kind != piece.String && c.Kind != piece.Literal })
}

// spoilsNoCaller reports whether a concatenation is worth turning into writes. Where it
// stays in use, a Builder makes it dearer, unless it copies each part at every level.
func (w *writer) spoilsNoCaller() bool {
	if w.appends || w.LeadsBack(w.decl.Body, w.obj) {
		return true
	}
	return len(w.Uses(w.obj)) == 1 && !w.obj.Exported() && !w.MentionedElsewhere(w.obj)
}

// contentOf returns b for return b.String() or return b.Bytes(), or nil.
func (w *writer) contentOf(ret *ast.ReturnStmt) *types.Var {
	switch call, name := w.Call(ret.Results[0]); name {
	case piece.Builder + ".String", buffer + ".String", buffer + ".Bytes":
		if v := w.Var(analysis.Operand(call, analysis.Receiver)); analysis.IsLocal(v) && isSinkType(analysis.TypeName(v.Type())) {
			return v
		}
	}
	return nil
}

func isSinkType(name string) bool { return name == piece.Builder || name == buffer }

func (w *writer) startsEmpty() bool {
	init, _ := w.Init(w.built)
	if init == nil {
		return !analysis.Is[*types.Pointer](w.built.Type())
	}
	if call, name := w.Call(init); name == "new" {
		return w.TypesInfo.Types[call.Args[0]].IsType()
	}
	return w.IsEmptyMake(analysis.Pointee(init))
}

func (w *writer) readMention(id *ast.Ident) bool {
	call, name := w.User(id)
	ret, _ := w.Parent(call).(*ast.ReturnStmt)
	if slices.Contains(w.returns, ret) && w.contentOf(ret) == w.built && analysis.Within(id, ret.Results[0]) {
		return true
	}
	if test, ok := w.Parent(call).(*ast.BinaryExpr); ok && strings.HasSuffix(name, ".Len") {
		w.tests = append(w.tests, test)
		return w.IsBasic(test, types.IsBoolean) && w.HasValue(test.Y, "0")
	}
	if !onlyWrites(w.Pass, id, w.sinkType) {
		return false
	}
	w.allocates(analysis.Enclosing[ast.Stmt](w, id))
	return true
}

// onlyWrites reports whether a mention of a sink does nothing but add to it, and would suit a sink of the given type.
func onlyWrites(p *rule.Pass, id *ast.Ident, sinkType string) bool {
	call, name := p.User(id)
	if call == nil || analysis.Is[*ast.DeferStmt](p.Parent(call)) || analysis.Is[*ast.GoStmt](p.Parent(call)) {
		return false
	}
	i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return analysis.Pointee(arg) == id })
	if i < 0 {
		method := name[strings.LastIndexByte(name, '.')+1:]
		return slices.Contains([]string{"Write", "WriteString", "WriteByte", "WriteRune", "Grow"}, method)
	}
	if strings.HasPrefix(name, "fmt.Fprint") || name == "io.WriteString" || name == "encoding/binary.Write" {
		return i == 0
	}
	home, decl := p.HomeOfCall(call)
	if decl == nil || !isDirect(p, call) || p.Callee(call).Signature().Variadic() {
		return false
	}
	param := p.Callee(call).Signature().Params().At(i)
	if takes := analysis.TypeName(param.Type()); takes != sinkType && takes != "io.Writer" {
		return false
	}
	if p.Var(id) == param {
		return true // a function that hands itself the same sink does nothing new
	}
	return analysis.Cached(home.Package, "only writes to a "+sinkType, param, func() bool {
		return !home.Captured(param) && !slices.ContainsFunc(home.Uses(param), func(id *ast.Ident) bool { return !onlyWrites(home, id, sinkType) })
	})
}
