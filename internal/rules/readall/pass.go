package readall

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// write returns the call if the only use is w.Write(data).
func (r *reading) write() *ast.CallExpr {
	call, name := r.Call(r.Parent(r.uses[0]))
	if strings.HasSuffix(name, ".Write") && len(call.Args) == 1 && analysis.MovesBytes(r.Callee(call)) {
		return call
	}
	return nil
}

// postpone checks that the reading can wait until a later statement of its block.
// It returns the test of its error, and the statements between.
func (r *reading) postpone(d *rule.Draft, use ast.Node) (check *ast.IfStmt, between []ast.Stmt) {
	rest, line := r.After(r.call), r.Line(use)
	i := slices.Index(rest, line)
	check = r.ErrorCheck(r.call)
	checksAtOnce := check != nil && i >= 1 && rest[0] == check
	if !checksAtOnce || !r.Leaves(check.Body) || r.Loop(use) != r.Loop(r.call) {
		d.Refuse("the bytes are not passed on in the block that reads them and checks the error")
		return nil, nil
	}
	source := r.call.Args[0]
	root, _ := r.Root(source)
	if !r.VisibleAt(source, line) || r.SetsAny(source, r.call.End(), line.Pos()) ||
		root != nil && slices.ContainsFunc(rest[1:i], func(s ast.Stmt) bool { return r.Mentions(s, root) && !analysis.Is[*ast.DeferStmt](s) && !r.isFile }) {
		d.Refuse("the reader is used again before the bytes are")
	}
	if slices.ContainsFunc(r.lengths, func(length *ast.CallExpr) bool { return length.Pos() < line.End() }) {
		d.Refuse("the length is needed before the bytes are passed on")
	}
	return check, rest[1:i]
}

// withdraw deletes the reading and its check, but declares err if later code sets it.
func (r *reading) withdraw(d *rule.Draft, check *ast.IfStmt) {
	d.Delete(check)
	err := r.Var(r.stmt.Lhs[1])
	later := r.UsesIn(err, analysis.Span{From: check.End(), To: r.Top(check).End()})
	if r.Def(err) != r.stmt.Lhs[1] || len(later) == 0 {
		d.Delete(r.stmt)
		return
	}
	set, ok := r.Parent(later[0]).(*ast.AssignStmt)
	switch {
	case !ok || !slices.Contains(r.After(r.call), ast.Stmt(set)) || !r.Assigned(later[0]):
	case set.Tok == token.DEFINE:
		d.Delete(r.stmt)
		return
	case len(set.Lhs) == 2 && analysis.Blank(set.Lhs[0]):
		d.ReplaceRange(set.TokPos, set.TokPos+1, ":=")
		d.Delete(r.stmt)
		return
	}
	d.Replace(r.stmt, "var "+err.Name()+" "+d.Builtin("error"))
}

// copy: w.Write(data) becomes io.Copy(w, r).
func (r *reading) copy(write *ast.CallExpr) *rule.Draft {
	d := r.Draft(r.Line(write), "copy the input straight to the writer")
	check, between := r.postpone(d, write)
	if check == nil {
		return d
	}
	w := analysis.Operand(write, analysis.Receiver)
	to := r.Text(w)
	if !analysis.HasMethod(r.TypeOf(w), "Write") {
		to = "&" + to
	}
	line := r.Line(write)
	if stmt, ok := line.(*ast.ExprStmt); ok && ast.Unparen(stmt.X) == write {
		exact := r.isNewHash(w, between)
		if !exact {
			d.Review("%s now gets the bytes in pieces, and some before a read error shows; a write error is now handled as one of reading", r.Text(w))
		}
		if slices.ContainsFunc(between, func(s ast.Stmt) bool { return r.Mentions(s, r.Var(r.stmt.Lhs[1])) || r.hides(s, check) }) {
			d.Refuse("the error's handling cannot move down to the write")
		}
		d.Delete(r.stmt)
		d.Delete(check)
		d.Replace(line, r.restate(r.size(d, line), r.copying(d, to, exact))+"\n"+r.Text(check))
		return d
	}
	targets := r.Targets(write)
	takesError := len(targets) == 2 && !analysis.Blank(targets[1])
	if !takesError || r.Strands(check, r.stmt.Lhs[1]) && r.Var(targets[1]) != r.Var(r.stmt.Lhs[1]) {
		d.Refuse("a read error would have nowhere to go")
		return d
	}
	d.Review("%s now gets the bytes in pieces, and some before a read error shows; that error is now handled as one of writing", r.Text(w))
	r.withdraw(d, check)
	d.Replace(write, r.copying(d, to, false))
	set, _ := r.Parent(write).(*ast.AssignStmt)
	switch n, _ := targets[0].(*ast.Ident); {
	case analysis.Blank(targets[0]) && len(r.lengths) == 0:
	case set != line:
		d.Refuse("the number of bytes is needed beyond the write")
	case analysis.Blank(targets[0]) && (set.Tok == token.DEFINE || r.Def(r.Var(targets[1])) == r.stmt.Lhs[1]):
		d.Replace(n, r.size(d, line))
	case len(r.lengths) == 0 && n != nil && r.TypesInfo.Defs[n] != nil:
		name := r.LocalName(line, "size", "copied")
		d.Replace(n, name)
		d.AddBelow(line, n.Name+" := "+d.Builtin("int")+"("+name+")")
	default:
		d.Refuse("the number of bytes is needed beyond the write")
	}
	return d
}

// hides reports whether stmt declares a name that n uses.
func (r *reading) hides(stmt ast.Stmt, n ast.Node) bool {
	return analysis.Any(stmt, func(def *ast.Ident) bool {
		return r.TypesInfo.Defs[def] != nil && r.HasName(n, def.Name)
	})
}

// isNewHash reports whether all that stands between the reading and the write is the making of the hash w.
func (r *reading) isNewHash(w ast.Expr, between []ast.Stmt) bool {
	v := r.Var(w)
	if v == nil || len(between) != 1 || !analysis.DeclaredIn(v, between[0]) || !strings.HasPrefix(analysis.TypeName(v.Type()), "hash.Hash") {
		return false
	}
	call, name := r.Call(r.Source(w))
	return (strings.HasPrefix(name, "crypto/") || strings.HasPrefix(name, "hash/")) && len(call.Args) == 0
}

// rereader returns the call if the only use is to make a reader that is passed on as an io.Reader.
func (r *reading) rereader() *ast.CallExpr {
	call, name := r.Call(r.Parent(r.uses[0]))
	if slices.Contains([]string{"bytes.NewReader", "bytes.NewBuffer", "bytes.NewBufferString", "strings.NewReader"}, name) && r.PassedAs(call) == "io.Reader" {
		return call
	}
	return nil
}

// buffering lists the starts of the names of functions that read in large pieces by themselves.
var buffering = []string{"bufio.", "io.Copy", "encoding/json.", "encoding/csv.", "encoding/xml.", "encoding/gob.", "compress/", "image"}

// handOver: parse(bytes.NewReader(data)) becomes parse(r).
func (r *reading) handOver(reader *ast.CallExpr) *rule.Draft {
	d := r.Draft(reader, "hand over the reader itself")
	user, name := r.Call(r.Parent(reader))
	d.Review("a read error now comes from %s, after part of the input was used; it may also leave the rest unread, and must be done before the input is closed", r.Text(user.Fun))
	check, _ := r.postpone(d, reader)
	if check == nil || len(r.lengths) > 0 {
		d.Refuse("the length is needed")
		return d
	}
	source := r.Text(r.call.Args[0])
	if r.isFile {
		if r.Loop(r.call) != nil || r.UsageOf(reader)&analysis.Returned != 0 {
			d.Refuse("the file would have no place to be closed")
		}
		source = r.LocalName(r.stmt, "f", "file")
		d.Replace(r.stmt, r.restate(source, d.QualifyAt(r.stmt, "os", "Open")+"("+r.Text(r.call.Args[0])+")"))
		d.AddBelow(check, "defer "+source+".Close()")
	} else {
		if r.withdraw(d, check); r.Strands(check) && r.Def(r.Var(r.stmt.Lhs[1])) != r.stmt.Lhs[1] {
			d.Refuse("a variable would be left unused")
		}
	}
	if !slices.ContainsFunc(buffering, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
		source = d.Qualify("bufio", "NewReader") + "(" + source + ")"
	}
	d.Replace(reader, source)
	return d
}
