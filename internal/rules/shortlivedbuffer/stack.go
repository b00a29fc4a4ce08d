package shortlivedbuffer

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/piece"
	"github.com/pitstop/pitstop/internal/rules/reflectbinary"
)

// AsSlice makes a Buffer or a Builder a slice, whose first bytes stay on the stack. It returns nil unless
// that is only written to and looked at. A Buffer's last use may be any call:
//
//	var b bytes.Buffer       b := make([]byte, 0, 64)
//	b.WriteByte(c)      =>   b = append(b, c)
//	decode(&b)               decode(bytes.NewBuffer(b))
func AsSlice(p *rule.Pass, v *types.Var, stmt ast.Stmt) *rule.Draft {
	if roomOf(p, stmt) != nil || p.Captured(v) || p.HasGoto(p.Func(stmt)) {
		return nil
	}
	if init, _ := p.Init(v); init != nil && !startsEmpty(p, init) {
		return nil
	}
	name, uses := v.Name(), p.Uses(v)
	d := p.Draft(stmt, "make %s a slice, whose first %s bytes stay on the stack; it gets the same bytes", name, firstRoom)
	d.Replace(stmt, name+" := "+d.Builtin("make")+"([]"+d.Builtin("byte")+", 0, "+firstRoom+")")
	for i, id := range uses {
		call, called := p.User(id)
		if call == nil || !isPlainCall(p, call) {
			return nil
		}
		d.Move(call)
		method, isOwn := strings.CutPrefix(called, analysis.TypeName(v.Type())+".")
		if isOwn && analysis.Operand(call, analysis.Receiver) == id && withoutBuffer(p, d, call, method, v) {
			continue
		}
		if isOwn || i < len(uses)-1 || !handOver(p, d, id, call, stmt) {
			return nil
		}
	}
	return d
}

func isPlainCall(p *rule.Pass, call *ast.CallExpr) bool {
	return !analysis.Is[*ast.DeferStmt](p.Parent(call)) && !analysis.Is[*ast.GoStmt](p.Parent(call))
}

// withoutBuffer writes the call of a Buffer's method for a slice, and reports whether it could.
func withoutBuffer(p *rule.Pass, d *rule.Draft, call *ast.CallExpr, method string, v *types.Var) bool {
	name := v.Name()
	isStatement := analysis.Is[*ast.ExprStmt](p.Parent(call))
	head := func(text string) { d.ReplaceRange(call.Pos(), call.Lparen+1, name+" = "+text+"("+name+", ") }
	switch {
	case !isStatement && method == "Len":
		d.Replace(call, d.Builtin("len")+"("+name+")")
	case !isStatement && method == "String":
		d.Replace(call, d.Builtin("string")+"("+name+")")
		// A Builder gives its text without a copy, however often it is asked.
		return analysis.TypeName(v.Type()) == "bytes.Buffer" || copiesOnce(p, call, v)
	case method == "Bytes" && consumed(p, call) && p.UsageOf(call)&analysis.PassedToIO == 0:
		d.Replace(call, name)
	case !isStatement:
		return false
	case method == "Reset":
		d.Replace(call, name+" = "+name+"[:0]")
		// A Builder lets go of its memory here.
		if loop := p.OutermostLoop(call, v.Pos()); loop != nil && analysis.TypeName(v.Type()) != "bytes.Buffer" {
			d.KeepsDuring(loop)
		}
	case method == "Truncate" && takesBack(p, call.Args[0], v):
		d.Prove("taking back more bytes than %s holds now panics with another message", name)
		d.ReplaceRange(call.Pos(), call.Args[0].Pos(), name+" = "+name+"[:")
		d.ReplaceRange(call.Args[0].End(), call.End(), "]")
	case method == "WriteByte":
		head(d.Builtin("append"))
	case method == "WriteRune":
		head(piece.AppendRune(p, d, call))
	case method == "Grow" && growsForCharacters(p, call, v):
		n := p.LocalName(call, "n", "size")
		d.Replace(call, d.RuleCode(fmt.Sprintf("if %s := %s; %[1]s > %[3]s(%[4]s) {\n%[4]s = %[5]s([]%[6]s, 0, %[1]s)\n}",
			n, p.Text(call.Args[0]), d.Builtin("cap"), name, d.Builtin("make"), d.Builtin("byte"))))
	case method == "WriteString", method == "Write" && !p.IsNil(call.Args[0]):
		head(d.Builtin("append"))
		d.ReplaceRange(call.Args[0].End(), call.End(), "...)")
	default:
		return false
	}
	return true
}

// growsForCharacters reports whether a call of Grow is the first use of a Builder that a loop fills a character at a time.
// A long text is then copied once more, which costs less than the calls that are saved.
func growsForCharacters(p *rule.Pass, grow *ast.CallExpr, v *types.Var) bool {
	uses := p.Uses(v)
	if p.Called(grow) != piece.Builder+".Grow" || len(p.UsesIn(v, grow)) != 1 || !analysis.Within(uses[0], grow) {
		return false
	}
	if !p.InList(p.Parent(grow)) || p.OutermostLoop(grow, v.Pos()) != nil || analysis.Has[*ast.CompositeLit](grow) {
		return false
	}
	if !neverNegative(p, grow.Args[0]) || p.IsConstant(grow.Args[0]) {
		return false
	}
	inLoop := false
	for _, id := range uses {
		call, name := p.User(id)
		switch strings.TrimPrefix(name, piece.Builder+".") {
		case "WriteByte", "WriteRune":
			inLoop = inLoop || p.OutermostLoop(call, v.Pos()) != nil
		case "Write", "WriteString":
			if !p.IsConstant(call.Args[0]) {
				return false
			}
		}
	}
	return inLoop
}

// takesBack reports whether a length is v.Len() less a constant, and so never reaches into the spare room.
func takesBack(p *rule.Pass, length ast.Expr, v *types.Var) bool {
	less, ok := length.(*ast.BinaryExpr)
	if !ok || less.Op != token.SUB {
		return false
	}
	n, _ := p.IntValue(less.Y)
	call, name := p.Call(less.X)
	return n > 0 && name == "bytes.Buffer.Len" && p.Var(analysis.Operand(call, analysis.Receiver)) == v
}

// copiesOnce reports whether a call of String sees each byte of v only once: it is in no loop, or the function returns, or v is reset next.
func copiesOnce(p *rule.Pass, call *ast.CallExpr, v *types.Var) bool {
	if p.OutermostLoop(call, v.Pos()) == nil {
		return true
	}
	line := p.Line(call)
	if !analysis.Is[*ast.ExprStmt](line) && !analysis.Is[*ast.AssignStmt](line) {
		return analysis.Is[*ast.ReturnStmt](line)
	}
	return slices.ContainsFunc(p.UsesIn(v, p.Rest(line)), func(id *ast.Ident) bool {
		_, name := p.User(id)
		next := p.After(line)
		return name == "strings.Builder.Reset" && len(next) > 0 && p.Line(id) == next[0]
	})
}

// handOver gives a call that comes last, and only once, a Buffer of the slice.
func handOver(p *rule.Pass, d *rule.Draft, id *ast.Ident, call *ast.CallExpr, declared ast.Stmt) bool {
	v := p.Var(id)
	var arg ast.Expr = id
	if analysis.IsAddress(p.Parent(id)) {
		arg = p.Parent(id).(ast.Expr)
	}
	if analysis.TypeName(p.TypeOf(arg)) != "bytes.Buffer" || !analysis.Is[*types.Pointer](p.Under(arg)) {
		return false
	}
	if p.OutermostLoop(call, declared.Pos()) != nil || len(p.UsesIn(v, p.Line(id))) > 1 {
		return false
	}
	// binary.Read would put it on the heap after all, so its own fix comes along.
	if p.Called(call) == "encoding/binary.Read" && call.Args[0] == arg {
		d.Include(reflectbinary.Edit(p, call))
	} else if p.CalledDecl(call) == nil || p.UsageOf(arg)&^analysis.Changed != 0 {
		return false
	}
	d.Replace(arg, d.Qualify("bytes", "NewBuffer")+"("+id.Name+")")
	return true
}
