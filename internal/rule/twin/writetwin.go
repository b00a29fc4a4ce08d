package twin

import (
	"go/ast"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/piece"
)

func (w *writer) inner() (sites []site) {
	for stmt := range analysis.Inside[ast.Stmt](w.decl.Body) {
		s := writeOf(w.Pass, stmt)
		writesResults := !w.givesBytes() && !w.appends
		if ret, ok := stmt.(*ast.ReturnStmt); ok && slices.Contains(w.returns, ret) && writesResults {
			s = &writeSite{stmt: ret, text: piece.Split(w.Pass, ret.Results[0])}
		} else if s == nil || w.built == nil || w.Var(s.sink.Expr) != w.built {
			continue
		}
		s.owner, s.sink.Type = w, w.sinkType
		sites = append(sites, s.sites(w.Pass)...)
	}
	return sites
}

func (w *writer) sinkName() string {
	if w.built != nil {
		return w.built.Name()
	}
	if w.sink == "" {
		w.sink = w.LocalName(w.decl.Body.List[0], "b", "out", "sink")
	}
	return w.sink
}

// rewrite makes the function's Builder its parameter, and writes what it returned otherwise.
func (w *writer) rewrite(f *family, d *rule.Draft) {
	if w.appends {
		w.rewriteToAppend(f, d)
		return
	}
	sink := w.sinkName()
	if w.built != nil {
		w.takeSink(f, d, "")
	}
	for _, ret := range w.returns {
		text := ""
		if w.contentOf(ret) == nil && !w.givesBytes() {
			d.Move(ret)
			text = f.writes(d, w.Pass, piece.Sink{Type: w.sinkType, Name: sink}, sink, piece.Split(w.Pass, ret.Results[0]))
		}
		switch isLast := ret == w.decl.Body.List[len(w.decl.Body.List)-1]; {
		case !isLast:
			d.Replace(ret, strings.TrimPrefix(text+"\nreturn", "\n"))
		case text == "":
			d.Delete(ret)
		default:
			d.Replace(ret, text)
		}
	}
	d.ReplaceRange(w.decl.Type.Params.End(), w.decl.Type.End(), "")
	d.Move(w.decl)
	typ := d.Expand(w.decl, rule.Std(w.sinkType))
	f.rename(d, w, sink+" *"+typ, "writes its result to "+sink, func(call func(string) string) string {
		content := ".String()"
		if w.givesBytes() {
			content = ".Bytes()"
		}
		return "var " + sink + " " + typ + "\n" + call("&"+sink) + "\nreturn " + sink + content
	})
}

// takeSink makes the uses of the function's own sink suit a pointer to one that has text already. declaration may be empty.
func (w *writer) takeSink(f *family, d *rule.Draft, declaration string) {
	declared, _ := w.canBeParameter()
	if len(w.tests) > 0 {
		if w.offset == "" {
			w.offset = w.LocalName(declared, "start", "offset")
		}
		declaration = strings.TrimSpace(declaration + "\n" + w.offset + " := " + w.built.Name() + ".Len()")
	}
	if declaration == "" {
		d.Delete(declared)
	} else {
		d.Replace(declared, declaration)
	}
	for _, test := range w.tests {
		d.Replace(test.Y, w.offset)
	}
	for _, id := range w.Uses(w.built) {
		stmt := analysis.Enclosing[ast.Stmt](w, id)
		if address := w.Parent(id); analysis.IsAddress(address) && !f.rewrites(stmt) {
			d.Replace(address, id.Name)
		} else if !f.rewrites(stmt) && !analysis.Is[*ast.ReturnStmt](stmt) {
			d.Rely(id) // another fix may take its address
		}
	}
}

// rewriteToAppend makes the function's sink a Buffer around the caller's slice, and appends what it returned otherwise.
func (w *writer) rewriteToAppend(f *family, d *rule.Draft) {
	if w.sink == "" {
		w.sink = w.LocalName(w.decl.Body.List[0], "dst", "prefix")
	}
	dst, bytes := w.sink, "[]"+d.Builtin("byte")
	if w.built != nil {
		d.Move(w.Def(w.built))
		w.takeSink(f, d, w.built.Name()+" := "+d.Qualify("bytes", "NewBuffer")+"("+dst+")")
	}
	for _, ret := range w.returns {
		d.Move(ret)
		result := ret.Results[0]
		switch {
		case w.contentOf(ret) != nil:
			d.Replace(result, w.built.Name()+".Bytes()")
		case w.givesBytes(), w.HasValue(result, `""`):
			d.Replace(result, dst)
		case slices.ContainsFunc(ret.Results[1:], func(e ast.Expr) bool { return !w.Settled(e) }):
			d.Refuse("%s works out its other results after its text", w.obj.Name())
		default:
			text := f.writes(d, w.Pass, piece.Sink{Type: piece.Slice, Name: dst}, dst, piece.Split(w.Pass, result))
			d.ReplaceRange(ret.Pos(), result.End(), text+"\nreturn "+dst)
		}
	}
	d.Move(w.decl)
	d.Replace(w.decl.Type.Results.List[0].Type, bytes)
	f.rename(d, w, dst+" "+bytes, "appends its result to "+dst, func(call func(string) string) string {
		if w.givesBytes() {
			return "return " + call("nil")
		}
		if w.obj.Signature().Results().Len() > 1 {
			d.Refuse("%s has other callers, which need a string and an error", w.obj.Name())
		}
		if slices.ContainsFunc(w.returns, w.sharesString) {
			d.Refuse("the other callers of %s would now pay for a copy of a string that is there already", w.obj.Name())
		}
		return "return " + d.Builtin("string") + "(" + call(d.Builtin("make")+"("+bytes+", 0, 64)") + ")"
	})
}

// sharesString reports whether a return gives a string that costs nothing.
func (w *writer) sharesString(ret *ast.ReturnStmt) bool {
	text := piece.Split(w.Pass, ret.Results[0])
	return w.contentOf(ret) == nil && !w.HasValue(ret.Results[0], `""`) && !makesString(text)
}
