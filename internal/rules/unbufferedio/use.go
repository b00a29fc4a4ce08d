package unbufferedio

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// largeChunk is the size from which a buffer saves too few calls to pay for its copy.
const largeChunk = 2048

// A transfer is a call that moves bytes from or to a stream.
type transfer struct {
	call  *ast.CallExpr
	dir   direction
	loops int  // that repeat it between the use and the call
	large bool // it moves much at a time
	// partial marks a Read of several bytes. A file fills it, but a buffer gives only what it holds.
	partial bool
	// message marks a Read or a Write of a slice whose size is settled elsewhere.
	message bool
	// scans marks fmt's scanning, which drops a character unless the reader can take it back.
	scans bool
}

// A use is one mention of a stream, and what comes of it.
type use struct {
	node      ast.Expr // the mention, or a call such as fmt.Println that implies it
	transfers []transfer
	method    string // the method called on it, if that is no transfer
	held      bool   // a wrapper or another variable holds the stream from here on
	unknown   bool   // somewhere it is used in a way that a buffer cannot stand in for
	probed    bool   // somewhere its dynamic type is looked at
	widened   []widening
}

// only reports whether the use does nothing but move bytes in one direction.
func (u use) only(dir direction) bool {
	return !u.unknown && u.method == "" && len(u.transfers) > 0 && !slices.ContainsFunc(u.transfers, func(t transfer) bool { return t.dir != dir })
}

// harmless reports whether the use is blind to what has been read or buffered.
func (u use) harmless() bool { return u.method == "Name" || strings.HasSuffix(u.method, "Deadline") }

// library says what the standard library does with the stream at an argument.
var library = func() map[string]transfer {
	m := map[string]transfer{}
	for t, names := range map[transfer]string{
		{dir: reads}:              `io.ReadFull#0 io.ReadAtLeast#0 encoding/binary.Read#0`,
		{dir: reads, scans: true}: `fmt.Fscan#0 fmt.Fscanf#0 fmt.Fscanln#0`,
		{dir: reads, large: true}: `io.ReadAll#0 io/ioutil.ReadAll#0 io.Copy#1 io.CopyN#1`,
		{dir: writes}:             `fmt.Fprint#0 fmt.Fprintf#0 fmt.Fprintln#0 io.WriteString#0 encoding/binary.Write#0 bytes.Buffer.WriteTo#0`,
		{dir: writes, loops: 1}: `text/template.Template.Execute#0 text/template.Template.ExecuteTemplate#0 strings.Replacer.WriteString#0
			html/template.Template.Execute#0 html/template.Template.ExecuteTemplate#0`,
		{dir: writes, large: true}: `io.Copy#0 io.CopyN#0`,
	} {
		for name := range strings.FieldsSeq(names) {
			m[name] = t
		}
	}
	return m
}()

// wrappers hand small pieces on to the writer that they are given.
var wrappers = strings.Fields(`encoding/json.NewEncoder encoding/gob.NewEncoder text/tabwriter.NewWriter compress/gzip.NewWriter
	compress/zlib.NewWriter encoding/hex.NewEncoder encoding/hex.Dumper archive/tar.NewWriter`)

// implicit returns the transfer of a call that uses standard input or output without naming it.
func implicit(p *rule.Pass, call *ast.CallExpr) (transfer, bool) {
	name := p.Called(call)
	if strings.HasPrefix(name, "fmt.Scan") && !strings.Contains(name, "State") && !strings.Contains(name, "Scanner") {
		return transfer{call: call, dir: reads, scans: true}, true
	}
	return transfer{call: call, dir: writes}, strings.HasPrefix(name, "fmt.Print")
}

// A tracer follows a stream into the package's functions and fields.
type tracer struct {
	*rule.Pass
	inside []*types.Var
	steps  int
}

func (t *tracer) use(e ast.Expr) use {
	u := use{node: e}
	switch outer := t.Parent(e).(type) {
	case *ast.SelectorExpr:
		t.method(&u, outer)
	case *ast.CallExpr:
		t.argument(&u, outer)
	case *ast.KeyValueExpr:
		key, _ := outer.Key.(*ast.Ident)
		if field, ok := t.TypesInfo.Uses[key].(*types.Var); ok && field.IsField() && outer.Key != e {
			t.hold(&u, field)
		} else {
			u.unknown = true
		}
	case *ast.CompositeLit:
		if fields, ok := t.Under(outer).(*types.Struct); ok && slices.Contains(outer.Elts, e) {
			t.hold(&u, fields.Field(slices.Index(outer.Elts, e)))
		} else {
			u.unknown = true
		}
	case *ast.TypeAssertExpr:
		u.probed = true
	default:
		u.unknown = true
	}
	return u
}

func (t *tracer) method(u *use, sel *ast.SelectorExpr) {
	call := t.CallOf(sel.Sel)
	switch name := sel.Sel.Name; {
	case call == nil || name == "Fd" || name == "SyscallConn":
		u.unknown = true
	case name == "Read":
		size := t.length(call.Args[0])
		u.transfers = []transfer{{call: call, dir: reads, large: size >= largeChunk, partial: size != 1, message: size < 0}}
	case name == "Write" || name == "WriteString":
		size := max(t.length(call.Args[0]), t.capacity(call.Args[0]))
		u.transfers = []transfer{{call: call, dir: writes, large: size >= largeChunk, message: size < 0 && name == "Write"}}
	default:
		u.method = name
	}
}

// length returns that of a slice, or -1.
func (t *tracer) length(e ast.Expr) int64 {
	e = t.Source(e)
	if cut, ok := e.(*ast.SliceExpr); ok && cut.Low == nil {
		if array, ok := t.Under(cut.X).(*types.Array); ok && cut.High == nil {
			return array.Len()
		}
		if cut.High == nil {
			return t.length(cut.X)
		}
		e = cut.High
	} else if call, name := t.Call(e); name == "make" {
		e = call.Args[1]
	} else if lit, ok := e.(*ast.CompositeLit); ok && !analysis.Has[*ast.KeyValueExpr](lit) {
		return int64(len(lit.Elts))
	}
	if n, known := t.KnownInt(e); known {
		return n
	}
	return -1
}

// capacity returns the length of the buffer that e is the start of, or -1.
func (t *tracer) capacity(e ast.Expr) int64 {
	if cut, ok := t.Source(e).(*ast.SliceExpr); ok {
		return t.length(&ast.SliceExpr{X: cut.X})
	}
	return -1
}

func (t *tracer) argument(u *use, call *ast.CallExpr) {
	i := slices.IndexFunc(call.Args, func(arg ast.Expr) bool { return ast.Unparen(arg) == u.node })
	fn := t.Callee(call)
	name := analysis.Name(fn)
	if known, ok := library[name+"#"+string(rune('0'+i))]; ok {
		known.call = call
		known.large = known.large || strings.HasPrefix(name, "io.Read") && t.length(call.Args[1]) >= largeChunk
		u.transfers = []transfer{known}
		return
	}
	if slices.Contains(wrappers, name) {
		t.wrapper(u, call)
		return
	}
	var sig *types.Signature
	if lit, ok := t.Source(call.Fun).(*ast.FuncLit); ok {
		sig = t.TypeOf(lit).(*types.Signature)
	} else if t.Decl(fn) != nil {
		sig = fn.Signature()
	}
	hasParameter := sig != nil && i >= 0 && i < sig.Params().Len()
	if !hasParameter || sig.Variadic() && i == sig.Params().Len()-1 {
		u.unknown = true
		return
	}
	param := sig.Params().At(i)
	inner := t.into(u, param)
	if !takesBuffer(param.Type()) {
		t.widen(u, fn, param, inner)
	}
}

// wrapper finds the transfers of an encoder or a compressor around the stream.
func (t *tracer) wrapper(u *use, call *ast.CallExpr) {
	u.held = true
	for _, e := range t.Follow(call, call).Exprs {
		outer := t.Parent(e)
		if sel, ok := outer.(*ast.SelectorExpr); ok {
			outer = t.Parent(sel)
		}
		if user, ok := outer.(*ast.CallExpr); ok {
			moves := transfer{call: user, dir: writes}
			if loop := t.Loop(user); loop != nil && !analysis.Within(call, loop) || !strings.HasPrefix(t.Called(call), "encoding/") {
				moves.loops = 1
			}
			u.transfers = append(u.transfers, moves)
		}
	}
}

func takesBuffer(t types.Type) bool {
	return analysis.TypeName(t) == "io.Reader" || analysis.TypeName(t) == "io.Writer"
}

func (t *tracer) hold(u *use, field *types.Var) {
	from := len(u.transfers)
	t.into(u, field)
	for i := range u.transfers[from:] {
		if moves := &u.transfers[from+i]; moves.loops == 0 && t.Repeated(moves.call) {
			moves.loops = 1
		}
	}
	u.held, u.unknown = true, u.unknown || !takesBuffer(field.Type()) || field.Embedded() || field.Pkg() != t.Pkg
}

// into adds to u all that comes of a parameter or a field, and returns its uses.
func (t *tracer) into(u *use, v *types.Var) (inner []use) {
	const mostUses, deepest = 2000, 12
	if slices.Contains(t.inside, v) {
		return nil
	}
	t.steps += len(t.Uses(v))
	if t.steps > mostUses || len(t.inside) == deepest {
		u.unknown = true
		return nil
	}
	t.inside = append(t.inside, v)
	defer func() { t.inside = t.inside[:len(t.inside)-1] }()
	for _, id := range t.Uses(v) {
		if pair, ok := t.Parent(id).(*ast.KeyValueExpr); ok && pair.Key == ast.Expr(id) || t.InTest(id) {
			continue
		}
		next := t.use(t.Whole(id))
		inner = append(inner, next)
		for _, moves := range next.transfers {
			if t.Loop(id) != nil || analysis.Is[*ast.FuncLit](t.Func(id)) && !analysis.DeclaredIn(v, t.Func(id)) {
				moves.loops++
			}
			u.transfers = append(u.transfers, moves)
		}
		u.unknown = u.unknown || next.unknown || next.method != ""
		u.probed, u.held = u.probed || next.probed, u.held || next.held
		u.widened = append(u.widened, next.widened...)
	}
	return inner
}

// widen lets a parameter that is a file take a buffer, if only this package can tell.
func (t *tracer) widen(u *use, fn *types.Func, param *types.Var, inner []use) {
	if inner == nil && slices.Contains(t.inside, param) {
		return // a call of itself
	}
	field, _ := t.Parent(t.Def(param)).(*ast.Field)
	if !t.mayRetype(fn, field) || len(u.transfers) == 0 || u.probed {
		u.unknown = true
		return
	}
	w := widening{field: field, dir: u.transfers[0].dir}
	for _, next := range inner {
		if sel, ok := t.Parent(next.node).(*ast.SelectorExpr); ok && sel.Sel.Name == "WriteString" && len(next.transfers) == 1 {
			w.calls = append(w.calls, next.transfers[0].call)
		}
	}
	u.widened = append(u.widened, w)
}

// mayRetype reports whether nothing but the package's own calls depends on the type of a parameter of fn.
func (t *tracer) mayRetype(fn *types.Func, param *ast.Field) bool {
	switch {
	case fn == nil || param == nil || len(param.Names) != 1:
		return false
	case fn.Exported() && t.Pkg.Name() != "main":
		return false
	case fn.Signature().Recv() != nil && t.InInterface(fn.Name()):
		return false
	}
	return t.OnlyCalled(fn)
}
