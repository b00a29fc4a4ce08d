package analysis

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

// A Disturbance says whether some code may change what an expression reads.
type Disturbance int

// The disturbances.
const (
	Undisturbed Disturbance = iota
	Unclear                 // only by way of a call that cannot be seen into, such as a write to a file
	Disturbed
)

// Disturbs says whether running n may change the memory in r. It looks into the package's functions that n calls.
func (p *Package) Disturbs(n ast.Node, r Reads) Disturbance {
	const mostFunctions = 40
	if r.None() {
		return Undisturbed
	}
	worst := Undisturbed
	for code, i := []ast.Node{n}, 0; i < len(code); i++ {
		if r.opaque || i > mostFunctions {
			return Disturbed
		}
		harmless, unseen := p.ownPlaces(code[i], r), []ast.Node(nil)
		for call := range Inside[*ast.CallExpr](code[i]) {
			switch decl := p.CalledDecl(call); {
			case p.Quiet(call):
				harmless = append(harmless, call) // it may write, but only to what it has made
			case decl != nil:
				harmless = append(harmless, call)
				if !slices.Contains(code, ast.Node(decl.Body)) {
					code = append(code, decl.Body)
				}
			case p.isUnseen(call) && !p.isGivenToChange(call, r):
				unseen, worst = append(unseen, call), Unclear
			}
		}
		if p.changesAny(code[i], r, slices.Concat(harmless, unseen)) {
			return Disturbed
		}
	}
	return worst
}

// isUnseen reports whether a call may do anything, but is not known to change memory that it is given or to take a lock.
func (p *Package) isUnseen(call *ast.CallExpr) bool {
	name := p.Called(call)
	writesOut := strings.HasPrefix(name, "bytes.Buffer.") || strings.HasPrefix(name, "bufio.Writer.") || strings.HasPrefix(name, "fmt.Fprint")
	return writesOut || p.Effects(call)&(Unknown|Locks) == Unknown
}

// isGivenToChange reports whether a call is known to change one of the variables that r reads through, as Read does its buffer.
func (p *Package) isGivenToChange(call *ast.CallExpr, r Reads) bool {
	return Any(call, func(id *ast.Ident) bool { return slices.Contains(r.through, p.Var(id)) && p.UsageOf(id)&Changed != 0 })
}

func (p *Package) changesAny(n ast.Node, r Reads, except []ast.Node) bool {
	watches := slices.Clone(r.watches)
	for _, m := range r.maps {
		if Any(n, func(e ast.Expr) bool { return p.changesMap(e, m) && !slices.Contains(except, ast.Node(e)) }) {
			return true
		}
		watches = append(watches, Watch{Type: m}) // for the calls that may do anything
	}
	return slices.ContainsFunc(watches, func(w Watch) bool {
		w.Except = except
		return p.MayDisturb(n, w)
	})
}

// changesMap reports whether e sets or deletes a key in a map of type t.
func (p *Package) changesMap(e ast.Expr, t types.Type) bool {
	if element, ok := e.(*ast.IndexExpr); ok && p.Assigned(element) {
		return p.mayBeMap(element.X, t)
	}
	call, name := p.Call(e)
	return (name == "delete" || name == "clear") && p.mayBeMap(call.Args[0], t)
}

func (p *Package) mayBeMap(e ast.Expr, t types.Type) bool {
	return Is[*types.TypeParam](types.Unalias(p.TypeOf(e))) || mayBeSame(p.Under(e), t)
}

// ownPlaces lists the elements that n sets in slices and maps that r cannot lead to.
func (p *Package) ownPlaces(n ast.Node, r Reads) (places []ast.Node) {
	for e := range Inside[ast.Expr](n) {
		if !p.Assigned(e) {
			continue
		}
		if v, hops := p.Root(e); hops == 1 && !slices.Contains(r.through, v) && p.isUnshared(v) {
			places = append(places, e)
		}
	}
	return places
}

// isUnshared reports whether v holds a slice or a map that its function made, and shows to no other code before it returns.
func (p *Package) isUnshared(v *types.Var) bool {
	return IsLocal(v) && p.Private(v) && Cached(p, "unshared", v, func() bool {
		isNew := func(e ast.Expr) bool { return p.Called(e) == "make" || Is[*ast.CompositeLit](e) }
		if init, _ := p.Init(v); !p.StartsZero(v) && !isNew(init) {
			return false
		}
		return !slices.ContainsFunc(p.Uses(v), func(id *ast.Ident) bool {
			switch outer := p.Parent(id).(type) {
			case *ast.IndexExpr:
				return p.pointsInto(outer)
			case *ast.AssignStmt:
				return !p.Assigned(id) || !isNew(p.Given(id))
			case *ast.RangeStmt, *ast.ReturnStmt:
				return false
			}
			return p.Measured(p.Parent(id)) == nil
		})
	})
}

// pointsInto reports whether a mention of a place may make a pointer into it.
func (p *Package) pointsInto(place ast.Expr) bool { return p.Sets(place) && !p.assignsPart(place) }
