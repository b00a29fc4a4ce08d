package unbufferedio

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A stream is a file, a connection or an interface that may hold one, as one
// function names it: a variable, a field of one, or os.Stdin or os.Stdout.
type stream struct {
	*rule.Pass
	fn      ast.Node
	text    string
	root    *types.Var
	holder  *types.Var // root, or the field
	certain bool
	uses    []use
}

func (s *stream) field() bool { return s.holder.IsField() }
func (s *stream) local() bool { return !s.field() && s.root.Kind() == types.LocalVar }

// standard returns "Stdin" or "Stdout" if the stream is that one, and otherwise "".
func (s *stream) standard() string {
	if s.root.Pkg() != nil && s.root.Pkg().Path() == "os" && s.root.Name() != "Stderr" {
		return s.root.Name()
	}
	return ""
}

// stderr reports whether the stream is os.Stderr, which has no buffer on purpose.
func (s *stream) stderr() bool { return s.root.Pkg().Path() == "os" && s.root.Name() == "Stderr" }

// datagrams reports whether the function dials a network on which each call is a
// packet. A buffer would run them together.
func (s *stream) datagrams() bool {
	init, _ := s.Init(s.root)
	call, name := s.Call(init)
	if s.field() || !strings.HasPrefix(name, "net.Dial") {
		return false
	}
	return slices.ContainsFunc(call.Args[:min(2, len(call.Args))], func(arg ast.Expr) bool {
		network, _ := s.KnownString(arg)
		network, _, _ = strings.Cut(network, ":")
		return slices.Contains([]string{"udp", "ip", "unixgram", "unixpacket"}, strings.TrimRight(network, "46"))
	})
}

var (
	unbuffered = strings.Fields(`os.File net.Conn net.TCPConn net.UnixConn crypto/tls.Conn`)
	mayBe      = strings.Fields(`io.Reader io.Writer io.ReadCloser io.WriteCloser io.ReadWriter io.ReadWriteCloser io.ReadSeeker io/fs.File`)
)

// streams lists the streams of each function, in source order.
func (f *finder) streams() (all []*stream) {
	type key struct {
		fn           ast.Node
		root, holder *types.Var
		text         string
	}
	byKey := map[key]*stream{}
	add := func(at ast.Node, root, holder *types.Var, text string, u use) {
		// A closure's uses count for the function that declares the variable.
		var fn ast.Node = f.Top(at)
		if !analysis.Global(root) {
			fn = f.Func(f.Def(root))
		}
		if analysis.Body(fn) == nil {
			return
		}
		k := key{fn, root, holder, text}
		if byKey[k] == nil {
			certain := slices.Contains(unbuffered, analysis.TypeName(holder.Type()))
			byKey[k] = &stream{Pass: f.Pass, fn: fn, text: text, root: root, holder: holder, certain: certain}
			all = append(all, byKey[k])
		}
		byKey[k].uses = append(byKey[k].uses, u)
	}
	for id := range analysis.InFuncs[*ast.Ident](f.Package) {
		switch obj := f.TypesInfo.Uses[id].(type) {
		case *types.Func:
			if t, ok := implicit(f.Pass, f.CallOf(id)); ok {
				std := standardVars[t.dir]
				add(id, std, std, "os."+std.Name(), use{transfers: []transfer{t}, node: t.call})
			}
		case *types.Var:
			name, e := analysis.TypeName(obj.Type()), f.Whole(id)
			root, _ := f.Root(e)
			if !slices.Contains(unbuffered, name) && !slices.Contains(mayBe, name) {
				continue
			}
			if root == nil || analysis.Has[*ast.IndexExpr](e) || f.Inert(e) {
				continue
			}
			u := (&tracer{Pass: f.Pass}).use(e)
			if obj.Pkg().Path() == "os" && (obj.Name() == "Stdin" || obj.Name() == "Stdout") {
				std := standardVars[slices.Index([]string{"Stdin", "Stdout"}, obj.Name())]
				add(id, std, std, "os."+std.Name(), u)
			} else if analysis.Global(root) || f.Def(root) != nil {
				add(id, root, obj, types.ExprString(e), u)
			}
		}
	}
	return all
}

// standardVars stand for os.Stdin and os.Stdout, as a package that only prints need not import os.
var standardVars = func() (vars [2]*types.Var) {
	os := types.NewPackage("os", "os")
	file := types.NewNamed(types.NewTypeName(token.NoPos, os, "File", nil), types.NewStruct(nil, nil), nil)
	for dir, name := range []string{"Stdin", "Stdout"} {
		vars[dir] = types.NewVar(token.NoPos, os, name, types.NewPointer(file))
		os.Scope().Insert(vars[dir])
	}
	return vars
}()

// expr returns how the function writes the stream just before at.
func (s *stream) expr(d *rule.Draft, at ast.Node) string {
	if name := s.standard(); name != "" {
		return d.QualifyAt(at, "os", name)
	}
	if !s.VisibleAt(s.uses[0].node, at) {
		d.Refuse("%s means something else where the buffer would go", s.text)
	}
	return s.text
}

// repeats reports whether a loop or a callback runs n many times in the stream's life.
func (s *stream) repeats(n ast.Node) bool {
	if loop := s.Loop(n); loop != nil && !analysis.DeclaredIn(s.root, loop) {
		return true
	}
	return s.Func(n) != s.fn && analysis.Enclosing[*ast.DeferStmt](s, n) == nil
}

// busyUses lists the uses that lead to many small transfers.
func (s *stream) busyUses(dir direction) []use {
	return slices.DeleteFunc(slices.Clone(s.uses), func(u use) bool {
		return !slices.ContainsFunc(u.transfers, func(t transfer) bool {
			return t.dir == dir && !t.large && (t.loops > 0 || s.repeats(u.node))
		})
	})
}

func transfersOf(uses []use, dir direction) (all []transfer) {
	for _, u := range uses {
		for _, t := range u.transfers {
			if t.dir == dir {
				all = append(all, t)
			}
		}
	}
	return all
}

// top returns the outermost statement around n that comes after the stream's declaration.
func (s *stream) top(n ast.Node) (top ast.Stmt) {
	for ; n != s.fn; n = s.Parent(n) {
		stmt, ok := n.(ast.Stmt)
		if !ok || analysis.Is[*ast.CaseClause](n) || analysis.Is[*ast.CommClause](n) {
			continue
		}
		if s.Line(stmt) == stmt && !analysis.DeclaredIn(s.root, stmt) {
			top = stmt
		}
	}
	return top
}

// buffer returns the fix that puts a buffer before the first busy use.
func (s *stream) buffer(busy []use, dir direction) *rule.Draft {
	first := s.top(busy[0].node)
	if first == nil {
		d := s.Draft(busy[0].node, "")
		d.Refuse("there is no statement above which to put the buffer")
		return d
	}
	d := s.Draft(first, "")
	if s.HasGoto(s.fn) {
		d.Refuse("a goto may pass over the buffer or its flush")
	}
	if dir == reads {
		s.bufferReads(d, first)
	} else {
		s.bufferWrites(d, first, busy)
	}
	return d
}

// redirect makes a use go through the buffer called name.
func redirect(p *rule.Pass, d *rule.Draft, u use, name string) {
	if call, ok := u.node.(*ast.CallExpr); ok {
		separator := ", "
		if len(call.Args) == 0 {
			separator = ""
		}
		d.ReplaceRange(call.Pos(), call.Lparen+1, d.QualifyAt(call, "fmt", "F"+strings.ToLower(p.Callee(call).Name()))+"("+name+separator)
		if call.Ellipsis.IsValid() || len(call.Args) != 1 || !analysis.Is[*types.Tuple](p.TypeOf(call.Args[0])) {
			return
		}
		d.Refuse("the arguments are the results of another call")
	}
	d.Replace(u.node, name)
	for _, w := range u.widened {
		w.apply(p, d)
	}
}

// A widening changes a parameter's type from a file to an interface, so that it can take the buffer.
type widening struct {
	field *ast.Field
	dir   direction
	calls []*ast.CallExpr // of WriteString, which io.Writer lacks
}

func (w widening) apply(p *rule.Pass, d *rule.Draft) {
	d.ReplaceOnce(w.field.Type, d.QualifyAt(w.field, "io", w.dir.pick("Reader", "Writer")))
	for _, call := range w.calls {
		d.ReplaceOnce(analysis.Span{From: call.Pos(), To: call.Lparen + 1}, d.QualifyAt(call, "io", "WriteString")+"("+p.Text(analysis.Operand(call, analysis.Receiver))+", ")
	}
}
