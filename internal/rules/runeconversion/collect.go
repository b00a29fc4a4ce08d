package runeconversion

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/piece"
)

// A collector is a local slice of runes that is only appended to, emptied, and turned into a string.
type collector struct {
	*rule.Pass
	v       *types.Var
	appends []*ast.AssignStmt
	resets  []*ast.AssignStmt
	strings []*ast.CallExpr
}

// findCollector reports a collector. Its edit keeps the bytes of the string from the start:
//
//	var word []rune                    word := make([]byte, 0, 64)
//	word = append(word, r)        =>   word = utf8.AppendRune(word, r)
//	return string(word)                return string(word)
func findCollector(p *rule.Pass, v *types.Var) {
	c := &collector{Pass: p, v: v}
	stmt := p.Declaration(p.Def(v))
	if stmt == nil || !p.Private(v) || p.Captured(v) {
		return
	}
	init, _ := p.Init(v)
	if init != nil && !c.isEmpty(init) {
		return
	}
	if !all(p.Uses(v), c.read) {
		return
	}
	if len(c.appends) == 0 || len(c.strings) == 0 || p.RunsOnce(stmt) {
		return
	}
	var costs []rule.Cost
	for _, back := range c.strings {
		costs = append(costs, p.Cost(back, "runtime.slicerunetostring"))
	}
	p.Found(rule.Site{
		Node: c.strings[0], Costs: costs, Fixes: []*rule.Draft{c.fix(stmt, init)}, Doubtful: true,
		Title:  "collecting runes only to make a string of them",
		Why:    "The runes take four bytes each, and the conversion encodes every one of them twice.",
		Remedy: "Collect bytes, with utf8.AppendRune.",
	})
}

// isEmpty reports whether e is a slice with no elements, which has no other name and takes no work to make.
func (c *collector) isEmpty(e ast.Expr) bool {
	if c.IsNil(e) || c.IsEmptyMake(e) {
		return true
	}
	made, name := c.Call(e)
	if name != "make" || len(made.Args) != 3 || !c.HasValue(made.Args[1], "0") {
		return false
	}
	return c.IsConstant(made.Args[2]) || c.Var(c.Measured(made.Args[2])) != nil
}

// read notes a mention, and reports whether bytes would serve as well there.
func (c *collector) read(id *ast.Ident) bool {
	stmt, _ := analysis.Enclosing[ast.Stmt](c, id).(*ast.AssignStmt)
	if c.Assigned(id) {
		return stmt != nil && c.readAssignment(stmt)
	}
	outer := c.Parent(id)
	switch call, name := c.Call(outer); {
	case name == "append" && call.Args[0] == id, analysis.Is[*ast.SliceExpr](outer):
		// readAssignment has the last word.
		return stmt != nil && c.Var(stmt.Lhs[0]) == c.v && stmt.Rhs[0] == outer
	case name == "len":
		test, ok := c.Parent(call).(*ast.BinaryExpr)
		return ok && test.X == call && c.HasValue(test.Y, "0") && test.Op.Precedence() == token.EQL.Precedence()
	case call != nil && c.Converted(call) != nil && c.IsBasic(call, types.IsString):
		c.strings = append(c.strings, call)
		return true
	}
	return false
}

func (c *collector) readAssignment(stmt *ast.AssignStmt) bool {
	if stmt.Tok != token.ASSIGN || len(stmt.Lhs) != 1 {
		return false
	}
	if _, call, name := c.Replaced(stmt); name == "append" {
		c.appends = append(c.appends, stmt)
		return len(call.Args) > 1 && !call.Ellipsis.IsValid() && c.OrderFree(call.Args[1:])
	}
	c.resets = append(c.resets, stmt)
	if cut, ok := stmt.Rhs[0].(*ast.SliceExpr); ok {
		return c.Var(cut.X) == c.v && cut.Low == nil && !cut.Slice3 && c.HasValue(cut.High, "0")
	}
	return c.isEmpty(stmt.Rhs[0]) && !c.Mentions(stmt.Rhs[0], c.v)
}

func (c *collector) fix(stmt ast.Stmt, init ast.Expr) *rule.Draft {
	name := c.v.Name()
	d := c.Draft(stmt, "collect the bytes of %s; what is no character still becomes U+FFFD", name)
	room := "64"
	if made, _ := c.Call(init); made != nil && len(made.Args) == 3 && !c.IsConstant(made.Args[2]) {
		room = c.Text(made.Args[2])
	}
	d.CheckJumps(stmt)
	d.Replace(stmt, name+" := "+d.Builtin("make")+"([]"+d.Builtin("byte")+", 0, "+room+")")
	for _, reset := range c.resets {
		if c.Strands(reset.Rhs[0]) && !analysis.Is[*ast.SliceExpr](reset.Rhs[0]) {
			d.Refuse("a variable is there only to size %s", name)
		}
		if loop := c.OutermostLoop(reset, c.v.Pos()); loop != nil && !analysis.Is[*ast.SliceExpr](reset.Rhs[0]) {
			d.KeepsDuring(loop)
		}
		d.Replace(reset.Rhs[0], name+"[:0]")
	}
	for _, add := range c.appends {
		d.Move(add)
		call := add.Rhs[0].(*ast.CallExpr)
		encode := piece.AppendRune(c.Pass, d, add)
		// For several runes, the calls nest.
		d.ReplaceRange(add.Pos(), call.Fun.End(), name+" = "+strings.Repeat(encode+"(", len(call.Args)-2)+encode)
		for _, r := range call.Args[1 : len(call.Args)-1] {
			d.InsertAfter(r, ")")
		}
	}
	for _, back := range c.strings {
		d.Rely(back.Args[0])
	}
	return d
}

const decodeRunes = `// NAME is []rune(s), in one pass and in room if s is short.
func NAME(room []@.rune, s @.string) []@.rune {
	if @.len(s) > @.cap(room) {
		return []@.rune(s)
	}
	for _, r := range s {
		room = @.append(room, r)
	}
	return room
}`

// onStack is for runes that must stay a slice. It returns nil unless that stays in its function.
func onStack(p *rule.Pass, conversion *ast.CallExpr) *rule.Draft {
	const room, compilersRoom = 64, 32
	if !p.IsExactly(converted(p, conversion), types.String) || !p.IgnoresRoom(conversion) {
		return nil
	}
	d := p.Draft(conversion, "decode a short string in one pass, into a slice on the stack")
	d.GrowsFrame(conversion, 4*(room-compilersRoom))
	if p.Overtaken(conversion, converted(p, conversion)) {
		d.Refuse("a later call in the statement may change the string")
	}
	d.ReplaceRange(conversion.Pos(), conversion.Lparen+1, fmt.Sprintf("%s(%s([]%s, 0, %d), ", d.Helper("decodeRunes", decodeRunes), d.Builtin("make"), d.Builtin("rune"), room))
	return d
}
