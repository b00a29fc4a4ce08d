package escape

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// largestReused is the most bytes that are set aside before it is known that they are needed.
const largestReused = 64 << 10

// startReuse begins a fix that uses the memory again, and returns the statement that declares it. It returns nils if that cannot be done.
func (x *local) startReuse(summary string) (*rule.Draft, ast.Stmt) {
	stmt := x.Declaration(x.Def(x.v))
	if stmt == nil || worst(x.loans) == kept || x.SizeOf(x.typ) > largestReused {
		return nil, nil
	}
	if x.HasGoto(x.Func(stmt)) || analysis.HoldsLock(x.typ) {
		return nil, nil
	}
	d := x.Draft(stmt, summary, x.v.Name())
	if worst(x.loans) == unseen {
		d.Review("%s is handed to code out of sight and is now used again; check that nothing keeps it after the call", x.v.Name())
	}
	return d, stmt
}

// declareOnce moves the declaration above its loop, and leaves an assignment:
//
//	for ... { var b [8]byte; w.Write(b[:]) }   =>   var b [8]byte; for ... { b = [8]byte{}; w.Write(b[:]) }
func (x *local) declareOnce() *rule.Draft {
	loop := x.Outermost(x.Def(x.v), func(loop ast.Stmt) bool { return x.InList(loop) && x.CanRaise(x.v, loop) })
	if loop == nil || analysis.Is[*types.Slice](x.v.Type()) {
		return nil
	}
	d, stmt := x.startReuse("declare %s once, above the loop; nothing keeps its address, and each round sets it afresh")
	if d == nil {
		return nil
	}
	name := x.v.Name()
	init, _ := x.Init(x.v)
	target, value := name, analysis.Pointee(init)
	if !x.isPointer {
		value = init
	}
	if call, made := x.Call(init); x.isPointer && made == "new" {
		if value = call.Args[0]; x.TypesInfo.Types[value].IsType() {
			value = nil
		}
	}
	if x.isPointer {
		target = "*" + name
	}
	if value == nil {
		d.Replace(stmt, target+" = "+rule.Zero(d, x.typ))
	} else {
		d.ReplaceRange(stmt.Pos(), stmt.End(), target+" = "+x.Text(value))
	}
	if d.Move(loop); x.isPointer {
		d.AddAbove(loop, name+" := "+d.Builtin("new")+"("+d.Type(x.typ)+")")
	} else {
		d.AddAbove(loop, "var "+name+" "+d.Type(x.typ))
	}
	return d
}

// keepInReceiver makes a method's scratch array a field of its receiver.
func (x *local) keepInReceiver() *rule.Draft {
	array, _ := x.typ.(*types.Array)
	receiver, spec := x.receiver()
	if array == nil || spec == nil {
		return nil
	}
	if analysis.HoldsPointers(array) || x.Recursive(x.Def(x.v)) {
		return nil
	}
	d, stmt := x.startReuse("keep %s in the receiver, which outlives the calls; nothing keeps its address, and each call clears it")
	init, _ := x.Init(x.v)
	isSliceLiteral := analysis.Is[*ast.CompositeLit](init) && x.isPointer
	if d == nil || isSliceLiteral || x.Lookup(stmt.Pos(), receiver.Name()) != receiver {
		return nil
	}
	owner := spec.Name.Name
	d.Review("two calls on one %s now share memory; check that they never run at once or one within the other, and that nothing compares or prints one whole", owner)
	for _, e := range x.OfType(x.TypesInfo.Defs[spec.Name]) {
		if lit, ok := e.(*ast.CompositeLit); ok && len(lit.Elts) > 0 && !analysis.Is[*ast.KeyValueExpr](lit.Elts[0]) {
			d.Refuse("a literal lists the fields without their names")
		}
	}
	fields := spec.Type.(*ast.StructType).Fields.List
	d.Move(spec)
	field, typ := x.fieldFor(spec, array), d.Type(array)
	d.AddBelow(fields[len(fields)-1], fmt.Sprintf("%s %s // scratch space, which would escape as a local variable", field, typ))
	d.Move(stmt)
	place, value := receiver.Name()+"."+field, typ+"{}"
	if init != nil && !x.isPointer {
		value = x.Text(init)
	}
	alias := "&" + place
	if analysis.Is[*types.Slice](x.v.Type()) {
		alias = place + "[:]"
	} else if !x.isPointer && slices.ContainsFunc(x.Uses(x.v), x.isWhole) {
		return nil
	}
	d.Replace(stmt, fmt.Sprintf("%s = %s\n%s := %s", place, value, x.v.Name(), alias))
	return d
}

// isWhole reports whether a mention of an array would not suit a pointer to it.
func (x *local) isWhole(id *ast.Ident) bool {
	outer := x.Parent(id)
	return !analysis.Is[*ast.SliceExpr](outer) && !analysis.Is[*ast.IndexExpr](outer) && x.Measured(outer) == nil
}

// receiver returns that of the method which declares the memory, and its type, if that is a struct that can take one more field.
func (x *local) receiver() (*types.Var, *ast.TypeSpec) {
	decl, ok := x.Func(x.Def(x.v)).(*ast.FuncDecl)
	if !ok || decl.Recv == nil {
		return nil, nil
	}
	receiver := x.Signature(decl).Recv()
	if !analysis.Is[*types.Pointer](receiver.Type()) || len(x.Uses(receiver)) == 0 || x.Reassigned(receiver) {
		return nil, nil
	}
	named := analysis.NamedOf(receiver.Type()).Obj()
	spec := x.Parent(x.Def(named)).(*ast.TypeSpec)
	fields, ok := spec.Type.(*ast.StructType)
	if !ok || x.DiffersByBuild(named) {
		return nil, nil
	}
	if x.Fset.Position(fields.Pos()).Line == x.Fset.Position(fields.End()).Line && len(fields.Fields.List) != 1 {
		return nil, nil
	}
	// Other packages can list the fields of a struct that has no private one.
	isOpen := !slices.ContainsFunc(slices.Collect(named.Type().Underlying().(*types.Struct).Fields()), func(f *types.Var) bool { return !f.Exported() })
	mayBeNil := slices.ContainsFunc(x.Uses(receiver), func(id *ast.Ident) bool {
		test, ok := x.Parent(id).(*ast.BinaryExpr)
		return ok && (test.Op == token.EQL || test.Op == token.NEQ)
	})
	if isOpen || mayBeNil {
		return nil, nil
	}
	return receiver, spec
}

// fieldFor returns the name of the field. Methods that call none of their kin share one for each size.
func (x *local) fieldFor(spec *ast.TypeSpec, array *types.Array) string {
	var user any = array.String()
	fn := x.Func(x.Def(x.v))
	isAlone := !analysis.Any(fn, func(id *ast.Ident) bool {
		other, ok := x.TypesInfo.Defs[id].(*types.Var)
		if !ok || other == x.v {
			return false
		}
		return analysis.Is[*types.Array](other.Type()) || analysis.Is[*types.Slice](other.Type()) && other.Kind() == types.LocalVar
	})
	if !isAlone || analysis.Any(fn, func(call *ast.CallExpr) bool { return x.CalledDecl(call) != nil }) {
		user = x.v
	}
	return analysis.Cached(x.Package, "scratch field", [2]any{spec, user}, func() string {
		return x.GlobalName("scratch", rule.Lower(x.Owner(fn).Name())+"Scratch")
	})
}
