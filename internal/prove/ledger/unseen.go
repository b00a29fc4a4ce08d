package ledger

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/prove/codegraph"
)

// unseenChange describes a change to a declaration that running the package's code cannot
// vouch for, or is empty. One of the two may be nil.
func (a *account) unseenChange(before, after *codegraph.Decl) string {
	switch {
	case before != nil && after == nil && before.Obj.Name() == "init":
		return "it is gone, and may have set up something outside its package"
	case before != nil && after == nil && isPublic(before):
		return "it is gone, and other modules may use it"
	case a.startsOtherwise(before, after):
		return "it runs other code when the program starts, and nothing that was compared uses its value"
	case before == nil || after == nil:
		return ""
	}
	if _, isFunc := after.Obj.(*types.Func); isFunc || !after.Obj.Exported() {
		return ""
	}
	if change := publicChange(before.Obj, after.Obj); change != "" && isPublic(after) {
		return change
	}
	used := len(a.newUsers[after.Key])+len(a.newIDs[after.Key]) > 0
	if !used && after.Pkg.Name != "main" {
		return "it is exported, and no code in its package uses it"
	}
	return ""
}

// isPublic reports whether other modules can name a declaration.
func isPublic(d *codegraph.Decl) bool {
	if d.Pkg.Name == "main" || strings.Contains("/"+d.Pkg.PkgPath+"/", "/internal/") {
		return false
	}
	if fn, ok := d.Obj.(*types.Func); ok && fn.Signature().Recv() != nil {
		return fn.Exported() && analysis.NamedOf(fn.Signature().Recv().Type()).Obj().Exported()
	}
	return d.Obj.Exported()
}

// publicChange describes what importers see of a changed constant or struct, whatever its own package does with it.
func publicChange(before, after types.Object) string {
	was, wasConst := before.(*types.Const)
	now, isConst := after.(*types.Const)
	if wasConst && isConst && was.Val().ExactString() != now.Val().ExactString() {
		return fmt.Sprintf("it is exported, and its value was %s and is now %s", was.Val(), now.Val())
	}
	if _, isType := after.(*types.TypeName); !isType {
		return ""
	}
	kept := exportedFields(after.Type())
	for _, field := range exportedFields(before.Type()) {
		if !slices.Contains(kept, field) {
			name, _, _ := strings.Cut(field, " ")
			return "its exported field " + name + " is gone, or has another type or tag"
		}
	}
	return ""
}

func exportedFields(t types.Type) (fields []string) {
	if s, ok := t.Underlying().(*types.Struct); ok {
		for i := range s.NumFields() {
			if f := s.Field(i); f.Exported() {
				fields = append(fields, f.Name()+" "+strings.ReplaceAll(f.Type().String(), "interface{}", "any")+" "+s.Tag(i))
			}
		}
	}
	return fields
}

// startsOtherwise reports whether a variable that nothing uses, such as _, is initialised by other calls than it was.
func (a *account) startsOtherwise(before, after *codegraph.Decl) bool {
	d := cmp.Or(after, before)
	if !codegraph.IsVar(d.Obj) || d.Obj.Exported() {
		return false
	}
	// One that only loses its users, or is left without any, was there for them.
	if len(a.oldUsers[d.Key])+len(a.newUsers[d.Key]) > 0 {
		return false
	}
	return !slices.Equal(startingCalls(before), startingCalls(after))
}

// startingCalls returns the text of the calls in a variable's initialisers, conversions and built-ins aside.
func startingCalls(d *codegraph.Decl) (calls []string) {
	if d == nil {
		return nil
	}
	for _, node := range d.Nodes {
		ast.Inspect(node, func(n ast.Node) bool {
			if call, ok := n.(*ast.CallExpr); ok && d.Pkg.TypesInfo.Types[call.Fun].IsValue() {
				calls = append(calls, types.ExprString(call))
			}
			return true
		})
	}
	slices.Sort(calls)
	return calls
}
