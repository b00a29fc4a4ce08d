// Package shortlivedbuffer is the cause short-lived-buffer.
package shortlivedbuffer

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "short-lived-buffer",
	Area:   "Allocation",
	Title:  "allocating a buffer on every call only to throw it away",
	Why:    "The memory is allocated, cleared and collected each time, though nothing needs it afterwards.",
	Remedy: "Use it again: declare it outside the loop, keep it on the stack, or take it from a sync.Pool of pointers.",
	Before: "scratch := make([]byte, 64<<10)",
	After:  "pooled := scratchPool.Get().(*[64 << 10]byte)\ndefer scratchPool.Put(pooled)\nscratch := pooled[:]",
	HoldsBack: []string{
		"Memory that is returned, stored, or given to a goroutine is not short-lived, and is no match.",
		"Memory that is handed to unknown code, other than a Read or Write method, is for review. Those methods are no exception if one of the package's own keeps its bytes.",
		"A buffer that has grown past a megabyte does not go back into its pool. A larger fixed size, elements that hold pointers, and a buffer that a loop would keep while it waits for input are for review.",
		"A function that calls itself gets no array on its stack.",
		"A slice is cleared before each use, unless the code looks only at what it has just read or appended.",
		"A bytes.Buffer that only makes a string is also offered as a strings.Builder, and one that is only filled and then read, as a slice on the stack.",
		"A bytes.Buffer whose Bytes are held on to, or whose capacity is asked for, is for review: a used one is empty, not nil.",
		"A bufio.Reader or Writer around an interface is for review, as bufio hands back one that it is given.",
	},
}, find)

func find(p *rule.Pass) {
	if p.Pkg.Path() == "runtime" {
		return // it may not allocate or grow its stack at will
	}
	for call := range analysis.InFuncs[*ast.CallExpr](p.Package) {
		if p.RunsOnce(call) {
			continue
		}
		switch name := p.Called(call); name {
		case "make":
			findMake(p, call)
		case "io.Copy":
			findCopy(p, call)
		case "bufio.NewReader", "bufio.NewWriter", "bufio.NewReaderSize", "bufio.NewWriterSize":
			findBufio(p, call, strings.TrimSuffix(strings.TrimPrefix(name, "bufio.New"), "Size"))
		case "bufio.NewScanner":
			findScanner(p, call)
		}
	}
	for id := range analysis.InFuncs[*ast.Ident](p.Package) {
		v, _ := p.TypesInfo.Defs[id].(*types.Var)
		if v == nil || v.Kind() != types.LocalVar || p.Declaration(id) == nil || p.RunsOnce(id) {
			continue
		}
		if analysis.TypeName(v.Type()) == "bytes.Buffer" {
			findBuffer(p, v, p.Declaration(id))
		} else if analysis.Is[*types.Array](v.Type()) {
			findArray(p, v, p.Declaration(id))
		}
	}
}

// keepers start the names of functions that usually hold on to their arguments.
var keepers = []string{"Set", "Add", "Put", "Push", "Store", "Append", "Insert", "Register"}

// lasts reports whether the memory outlives its block, or unknown code probably makes it do so.
func lasts(l *rule.Lease) bool {
	return l.Escapes() || l.Usage&analysis.OutOfSight != 0 && slices.ContainsFunc(l.Exprs, func(e ast.Expr) bool {
		call, ok := l.Parent(e).(*ast.CallExpr)
		if !ok || l.Callee(call) == nil || l.Decl(l.Callee(call)) != nil || l.UsageOf(e)&analysis.OutOfSight == 0 {
			return false
		}
		name := l.Callee(call).Name()
		return slices.ContainsFunc(keepers, func(start string) bool { return strings.HasPrefix(name, start) }) ||
			strings.HasPrefix(name, "New") && l.Follow(call, l.Rest(l.Stmt)).Usage&(analysis.Returned|analysis.Kept) != 0
	})
}

// borrow returns the statements that take a value from a pool until the function returns.
func borrow(name, pool, typ string) string {
	return name + " := " + pool + ".Get().(*" + typ + ")\ndefer " + pool + ".Put(" + name + ")\n"
}

// raise returns the name under which v is declared above loop, and renames its uses if need be.
func raise(p *rule.Pass, d *rule.Draft, v *types.Var, loop ast.Stmt) string {
	if p.CanRaise(v, loop) {
		return v.Name()
	}
	name := p.LocalName(loop, "reused"+rule.Upper(v.Name()))
	for _, id := range p.Uses(v) {
		d.Replace(id, name)
	}
	return name
}

// dropIfLarge ends each round of a loop that may last with a statement that lets go of a large buffer.
func dropIfLarge(l *rule.Lease, d *rule.Draft, loop ast.Stmt, drop string) {
	if !l.MayLast(loop) {
		return
	}
	last := l.LastMention(l.Stmt, l.Exprs)
	inUse := analysis.Span{From: l.Stmt.Pos(), To: last.End()}
	skips := slices.ContainsFunc(analysis.Between(l.After(l.Stmt), inUse), func(stmt ast.Stmt) bool {
		return l.Exits(stmt, l.Loop(l.Stmt))&^analysis.Returns != 0
	})
	if skips || analysis.Is[*ast.ReturnStmt](last) {
		d.KeepsDuring(loop)
		return
	}
	d.AddBelow(last, d.RuleCode(drop))
}

// borrowGrowing is borrow for a value that may grow. size gives the number of its elements.
// A large one does not go back, since small calls would keep it alive for good.
func borrowGrowing(d *rule.Draft, name, pool, typ, size string, elemSize int64) string {
	return d.RuleCode(fmt.Sprintf("%s := %s.Get().(*%s)\ndefer func() {\nif %s <= %s {\n%[2]s.Put(%[1]s)\n}\n}()", name, pool, typ, size, rule.MostKept(elemSize))) + "\n"
}

// reviewPooled lowers the grade if a pool of so many elements would keep much memory alive.
func reviewPooled(p *rule.Pass, d *rule.Draft, elem types.Type, count int64) {
	if analysis.HoldsPointers(elem) {
		d.Review("the memory that is used again keeps alive what the elements last pointed to; check that this is never large")
	}
	if count*p.SizeOf(elem) > rule.LargestKept {
		d.Prove("the pool keeps over a megabyte for each processor between calls; check that there is memory to spare")
	}
}
