// Package queue turns a channel of results into a slice, for a fix after which
// every result is there before the first is taken.
package queue

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// A Channel is a local variable that only ever holds the channel that it is declared with.
type Channel struct {
	*rule.Pass
	Held *types.Var
	Decl ast.Stmt
	Made *ast.CallExpr
}

// Of returns the Channel that e names, or nil.
func Of(p *rule.Pass, e ast.Expr) *Channel {
	v := p.Var(e)
	if v == nil || v.Kind() != types.LocalVar {
		return nil
	}
	if p.Reassigned(v) || p.Def(v) == nil {
		return nil
	}
	init, _ := p.Init(v)
	made, name := p.Call(init)
	decl := p.Declaration(p.Def(v))
	if name != "make" || decl == nil {
		return nil
	}
	if !p.Quiet(made) || !analysis.Is[*types.Chan](p.Under(made)) {
		return nil
	}
	return &Channel{p, v, decl, made}
}

// Elem returns the type of what is sent.
func (c *Channel) Elem() types.Type { return c.Under(c.Made).(*types.Chan).Elem() }

// Send returns the statement in a list that sends on the channel at a mention of it, or nil.
func (c *Channel) Send(id *ast.Ident) *ast.SendStmt {
	if send, ok := c.Parent(id).(*ast.SendStmt); ok && send.Chan == ast.Expr(id) && c.InList(send) {
		return send
	}
	return nil
}

// Close returns the statement, deferred or not, that closes the channel at a mention of it, or nil.
func (c *Channel) Close(id *ast.Ident) ast.Stmt {
	if c.Called(c.Parent(id)) != "close" || analysis.Is[*ast.GoStmt](c.Line(id)) {
		return nil
	}
	return c.Line(id)
}

// AsSlice makes the channel a slice. Its sends must lie in senders, and go into swaps.
// All that takes from it must follow filled. wait, which may be nil, is the Wait after which
// it is closed. AsSlice returns the statements that it takes away.
func (c *Channel) AsSlice(d *rule.Draft, senders, filled ast.Node, wait ast.Stmt, swaps map[ast.Node]string) (gone []ast.Node) {
	name, elem := c.Held.Name(), d.Type(c.Elem())
	if len(c.Made.Args) == 2 {
		d.Replace(c.Made, d.Builtin("make")+"([]"+elem+", 0, "+c.Text(c.Made.Args[1])+")")
	} else {
		d.Replace(c.Decl, "var "+name+" []"+elem)
	}
	for _, id := range c.Uses(c.Held) {
		send, closer := c.Send(id), c.closer(id, wait)
		isLater := id.Pos() >= filled.End() && c.Func(id) == c.Func(c.Decl)
		switch {
		case send != nil && analysis.Within(send, senders):
			swaps[send] = name + " = " + d.Builtin("append") + "(" + name + ", " + c.Text(send.Value) + ")"
		case closer != nil:
			gone = append(gone, closer)
			d.Delete(closer)
		case !isLater || !c.receive(d, id):
			d.Refuse("line %d uses %s in a way that a slice cannot follow", c.Fset.Position(id.Pos()).Line, name)
		}
	}
	return gone
}

// closer returns the statement that closes the channel after the Wait, with the goroutine that does only that.
func (c *Channel) closer(id *ast.Ident, wait ast.Stmt) ast.Stmt {
	stmt := c.Close(id)
	if stmt == nil || wait == nil || !slices.Contains(c.After(wait), stmt) {
		return nil
	}
	fn := c.Func(stmt)
	if fn == c.Func(c.Decl) {
		return stmt
	}
	if started, ok := c.Line(c.Parent(fn)).(*ast.GoStmt); ok && len(analysis.Body(fn).List) == 2 && len(started.Call.Args) == 0 {
		return started
	}
	return nil
}

// receive takes results from the slice where the code took them from the channel.
func (c *Channel) receive(d *rule.Draft, id *ast.Ident) bool {
	switch outer := c.Parent(id).(type) {
	case *ast.RangeStmt:
		if outer.Key != nil {
			d.InsertBefore(outer.Key, "_, ")
		}
		// A later receive would see the same results again.
		isLast := !slices.ContainsFunc(c.Uses(c.Held), func(other *ast.Ident) bool { return other.Pos() > id.Pos() })
		return isLast && (c.Loop(outer) == nil || analysis.DeclaredIn(c.Held, c.Loop(outer)))
	case *ast.UnaryExpr:
		stmt := c.Line(outer)
		drop := id.Name + " = " + id.Name + "[1:]"
		if _, alone := c.Parent(outer).(*ast.ExprStmt); alone && c.Parent(outer) == stmt {
			d.Replace(stmt, drop)
			return true
		}
		assign, ok := stmt.(*ast.AssignStmt)
		receivesOne := outer.Op == token.ARROW && ok && len(assign.Lhs) == 1
		if !receivesOne || c.Host(outer) != stmt || len(c.Named(id.Name, stmt)) > 1 {
			return false
		}
		d.Replace(outer, id.Name+"[0]")
		d.AddBelow(stmt, drop)
		return true
	}
	return false
}
