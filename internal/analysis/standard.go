package analysis

import (
	"go/ast"
	"go/types"
	"path"
	"strings"
	"sync"
)

// A Trait is a set of things that hold for a package of the standard library, or for one of its members.
type Trait uint32

// The traits.
const (
	// Computes: it works only on what it is given, and gives the same answer for the same input.
	Computes Trait = 1 << iota
	// Isolated: it touches only its receiver and its arguments, though it may call their methods.
	Isolated
	// Wraps: the package's values may hold a reader, a writer or a callback.
	Wraps
	// OnlyReads: unless its Operands say otherwise, it neither changes nor keeps
	// an argument. Its results may refer to them.
	OnlyReads
	Unrepeatable // its answer may differ between runs
	Synchronizes // it is a mutex or an atomic operation
	NeverPanics  // it returns for every input
	InProcess    // it cannot reach the file system, the network or another process
	Connects     // the zero value of this type can, once it is put to use through an interface
	Container    // this struct can hold the user's functions or implementations
	MayBlock     // it may wait, or need a goroutine of its own
	Sleeps       // it waits for time or for another process
	Exits        // it ends the program without running what is deferred
	SeesCallers  // it looks up the stack, further than its own caller
	ByBuild      // its type or its constant value depends on the system
	Registers    // importing the package has an effect
	UnderFmt     // fmt imports the package, directly or not
	BesideFmt    // the standard library lets whatever imports fmt import the package
)

// Facts are what the table in std.go says of one name.
type Facts struct {
	Trait
	// Operands is as in a Summary.
	Operands []Usage
	// Relays names the methods to which it hands the bytes that it is given.
	Relays []string
}

// Is reports whether any of the given traits holds.
func (t Trait) Is(traits Trait) bool { return t&traits != 0 }

// Usage says what a function does with its ith argument or its Receiver, if that is known.
func (f Facts) Usage(i int) (usage Usage, known bool) {
	if f.Operands == nil {
		return Returned, f.Is(OnlyReads)
	}
	return operandUsage(f.Operands, i), true
}

func operandUsage(operands []Usage, i int) Usage { return operands[min(i+1, len(operands)-1)] }

// A row of the table gives facts to packages and to members. A later row overrides the traits of an
// earlier one. Operands come from the row whose pattern fits best.
type row struct {
	is, isNot Trait
	operands  []Usage
	relays    []string
	// packages lists import paths. One that ends in /... includes those below it.
	packages string
	// members lists patterns for path.Match, in which * stops at a dot. A word
	// that ends in a dot is the prefix of the words after it.
	members string
}

// fit is 0 if the row is not about a name, and higher the more of the name one of its patterns spells out.
func (r row) fit(importPath, name string) (fit int) {
	for pattern := range strings.FieldsSeq(r.packages) {
		tree, isTree := strings.CutSuffix(pattern, "/...")
		if importPath == tree || isTree && strings.HasPrefix(importPath, tree+"/") {
			fit = 1
		}
	}
	prefix := ""
	for word := range strings.FieldsSeq(r.members) {
		if strings.HasSuffix(word, ".") {
			prefix = word
		} else if strings.HasPrefix(prefix, importPath+".") {
			if ok, _ := path.Match(strings.ReplaceAll(prefix+word, ".", "/"), strings.ReplaceAll(name, ".", "/")); ok {
				fit = max(fit, len(prefix+word)-strings.Count(word, "*"))
			}
		}
	}
	return fit
}

var lookedUp sync.Map // Facts by name

func lookUp(importPath, name string) Facts {
	if facts, ok := lookedUp.Load(name); ok {
		return facts.(Facts)
	}
	var facts Facts
	best := 0
	for _, r := range table {
		fit := r.fit(importPath, name)
		if fit == 0 {
			continue
		}
		facts.Trait = facts.Trait&^r.isNot | r.is
		facts.Relays = append(facts.Relays, r.relays...)
		if r.operands != nil && fit >= best {
			facts.Operands, best = r.operands, fit
		}
	}
	lookedUp.Store(name, facts)
	return facts
}

// StandardPackage returns what holds for the members of a package, exceptions aside.
func StandardPackage(importPath string) Facts { return lookUp(importPath, importPath) }

// Standard returns what is known of a member of the standard library. Of anything else, and of nil, nothing is.
func Standard(obj types.Object) Facts {
	name := Name(obj)
	if name == "" || obj.Pkg() == nil {
		return Facts{}
	}
	// Most of what is asked about is in no package of the table, and need not fill the cache.
	if StandardPackage(obj.Pkg().Path()).Trait == 0 && strings.Contains(obj.Pkg().Path(), ".") {
		return Facts{}
	}
	return lookUp(obj.Pkg().Path(), name)
}

// packageOf is StandardPackage for the package of obj.
func packageOf(obj types.Object) Facts {
	if obj.Pkg() == nil {
		return Facts{}
	}
	return StandardPackage(obj.Pkg().Path())
}

// CallIs reports whether n calls a function of the standard library that has any of the traits.
func (p *Package) CallIs(n ast.Node, traits Trait) bool {
	call, _ := p.Call(n)
	return call != nil && Standard(p.Callee(call)).Is(traits)
}

// plain reports whether every method that can be reached from a value of type t
// belongs to a package of the standard library that computes, and has none of the barred traits.
func plain(t types.Type, barred Trait) bool {
	return t != nil && !hasPart(t, map[types.Type]bool{}, func(part types.Type) (found, goOn bool) {
		named, ok := part.(*types.Named)
		switch {
		case ok && describesType(named):
			return false, false
		case isA[*types.Interface](part):
			return true, false
		case ok && packageOf(named.Obj()).Is(Computes):
			return packageOf(named.Obj()).Is(barred), false
		case ok && named.NumMethods() > 0:
			return TypeName(part) != "time.Duration", false
		}
		return isA[*types.Chan](part) || isA[*types.Signature](part) || Is[*types.Tuple](part), true
	})
}

// describesType reports whether t is one of package reflect's accounts of a type, which never change.
func describesType(t types.Type) bool {
	name := TypeName(t)
	return !isA[*types.Pointer](t) && (name == "reflect.Type" || name == "reflect.Kind" || name == "reflect.StructTag")
}
