package replay

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"
)

func TestACacheByTypeKeepsNoInput(t *testing.T) {
	const source = `package reflect
type Type interface{}
type table struct{}
func (table) Store(key, value any) {}
var byType, byText table
var mapByType, mapByText = map[Type]int{}, map[string]int{}
func f(t Type, s string) {
	byType.Store(t, s)
	byType.Store([2]Type{t, t}, s)
	byText.Store(s, t)
	mapByType[t], mapByText[s] = 1, 2
}`
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", source, 0)
	must(t, err)
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	_, err = new(types.Config).Check("reflect", fset, []*ast.File{file}, info)
	must(t, err)
	if got := fmt.Sprint(written(file.Decls[len(file.Decls)-1], info)); got != "[byText mapByText]" {
		t.Errorf("got %s", got)
	}
}
