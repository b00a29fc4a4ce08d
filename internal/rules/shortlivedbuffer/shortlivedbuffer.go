// Package shortlivedbuffer is the cause short-lived-buffer.
package shortlivedbuffer

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis/flow"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/rewrite"
)

// Rule describes the cause.
var Rule = rewrite.New(rule.Rule{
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
		"A slice is cleared before each use, unless the code looks only at what it has just read or appended.",
		"A bytes.Buffer that only makes a string is also offered as a strings.Builder.",
		"A bytes.Buffer whose Bytes are held on to, or whose capacity is asked for, is for review: a used one is empty, not nil.",
		"A bufio.Reader or Writer around an interface is for review, as bufio hands back one that it is given.",
	},
}, find)

func find(p rewrite.Pass) {
	if p.Pkg.Path() == "runtime" {
		return // it may not allocate or grow its stack at will
	}
	for call := range rewrite.Nodes[*ast.CallExpr](p) {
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
	for id := range rewrite.Nodes[*ast.Ident](p) {
		v, _ := p.TypesInfo.Defs[id].(*types.Var)
		if v == nil || v.Kind() != types.LocalVar || p.Declaration(id) == nil || p.RunsOnce(id) {
			continue
		}
		if flow.TypeName(v.Type()) == "bytes.Buffer" {
			findBuffer(p, v, p.Declaration(id))
		} else if rule.Is[*types.Array](v.Type()) {
			findArray(p, v, p.Declaration(id))
		}
	}
}

// keepers start the names of functions that usually hold on to their arguments.
var keepers = []string{"Set", "Add", "Put", "Push", "Store", "Append", "Insert", "Register"}

// lasts reports whether the memory outlives its block, or unknown code probably makes it do so.
func lasts(l *rewrite.Lease) bool {
	return l.Escapes() || l.Fate&flow.Lost != 0 && slices.ContainsFunc(l.Exprs, func(e ast.Expr) bool {
		call, ok := l.Flow.Parent(e).(*ast.CallExpr)
		if !ok || l.Flow.Callee(call) == nil || l.Flow.Decl(l.Flow.Callee(call)) != nil || l.Flow.Fate(e)&flow.Lost == 0 {
			return false
		}
		name := l.Flow.Callee(call).Name()
		return slices.ContainsFunc(keepers, func(start string) bool { return strings.HasPrefix(name, start) }) ||
			strings.HasPrefix(name, "New") && l.Flow.Follow(call, l.Rest(l.Stmt)).Fate&(flow.Returned|flow.Kept) != 0
	})
}

// declarePool adds a pool whose new values come from an expression, and returns its name.
func declarePool(p rewrite.Pass, d *rule.Draft, at ast.Node, v *types.Var, fresh string) string {
	name := p.NameAfter(at, v, "Pool")
	p.GuardStartUp(d, at)
	p.Declare(d, at, "var "+name+" = "+rewrite.Std("sync.Pool")+"{New: func() "+p.Any(at)+" { return "+fresh+" }}")
	return name
}

// borrow returns the statements that take a value from a pool until the function returns.
func borrow(name, pool, typ string) string {
	return name + " := " + pool + ".Get().(*" + typ + ")\ndefer " + pool + ".Put(" + name + ")\n"
}

// raise returns the name under which v is declared above loop, and renames its uses if need be.
func raise(p rewrite.Pass, d *rule.Draft, v *types.Var, loop ast.Stmt) string {
	if p.CanRaise(v, loop) {
		return v.Name()
	}
	name := p.LocalName(loop, "reused"+rewrite.Upper(v.Name()))
	for _, id := range p.Flow.Uses(v) {
		d.Replace(id, name)
	}
	return name
}
