package costlycomparator

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
	"github.com/pitstop/pitstop/internal/rule/lift"
)

const keyedSort = `type KEYED struct {
FIELDS
}
ROWS := @.make([]KEYED, @.len(SLICE))
for INDEX := range ROWS {
FILLS
}
SORT(ROWS, COMPARE)
for INDEX := range ROWS {
SLICE[INDEX] = ROWS[INDEX].item
}`

// rows is the copy of the slice in which each element has its keys beside it.
type rows struct {
	*writer
	at                 ast.Node // where names are resolved
	slice              string
	keyed, name, index string
	fields, fills      []string
	taken              []string // the names of the fields
	bytes              int64
	byFormula          map[string][]string // the fields of each key
	byKey              map[*key][]string
}

// keyedSort returns the statements that sort slice, to be written at a node. alone says that they are a whole function.
func (w *writer) keyedSort(at ast.Node, slice string, alone bool) string {
	defer w.d.Move(w.d.Move(at))
	r := &rows{writer: w, at: at, slice: slice, byFormula: map[string][]string{}, byKey: map[*key][]string{}}
	r.keyed, r.name, r.index = r.freeName("keyed"), r.freeName("rows", "keyedRows"), r.freeName("i", "k", "n")
	elem := w.elem()
	r.addFields("item", []types.Type{elem}, slice+"["+r.index+"]")
	for _, k := range w.root.keys {
		r.addKey(k)
	}
	w.d.AddsPerElement(r.bytes, w.SizeOf(elem))
	pkg, sorter, _ := strings.Cut(w.sorter, ".")
	text := strings.NewReplacer("KEYED", r.keyed, "ROWS", r.name, "INDEX", r.index, "SLICE", slice, "SORT", w.d.Qualify(pkg, sorter),
		"FIELDS", strings.Join(r.fields, "\n"), "FILLS", strings.Join(r.fills, "\n"), "COMPARE", r.comparison(),
	).Replace(w.d.Expand(at, rule.Code(keyedSort)))
	// With one element there was no comparison, and so no key.
	if alone {
		return fmt.Sprintf("if len(%s) < 2 {\nreturn\n}\n%s", slice, text)
	}
	return fmt.Sprintf("if len(%s) > 1 {\n%s\n}", slice, text)
}

// freeName returns a name that hides nothing which the new block needs. The block is a scope of its own.
func (r *rows) freeName(wanted ...string) string {
	for n := 2; ; n++ {
		for _, name := range wanted {
			// The loops' index is out of scope in the comparison, which may have one of the same name.
			written := len(name) > 1 && r.HasName(r.compare, name)
			if obj := r.Lookup(r.at.Pos(), name); !written && (obj == nil || r.isIndex(obj)) {
				return name
			}
		}
		wanted = []string{strings.TrimRight(wanted[0], "0123456789") + strconv.Itoa(n)}
	}
}

func (r *rows) isIndex(obj types.Object) bool {
	return r.byIndex && (obj == r.sides[0] || obj == r.sides[1])
}

// addFields adds a field for each of a value's results, and returns their names.
func (r *rows) addFields(wanted string, results []types.Type, value string) (names []string) {
	var places []string
	for i, t := range results {
		name := wanted
		if i > 0 && analysis.IsError(t) {
			name += "Err"
		}
		for n := 2; slices.Contains(r.taken, name) || token.IsKeyword(name); n++ {
			name = wanted + strconv.Itoa(n)
		}
		r.taken, r.fields, r.bytes = append(r.taken, name), append(r.fields, name+" "+r.d.Type(t)), r.bytes+r.SizeOf(t)
		names, places = append(names, name), append(places, r.name+"["+r.index+"]."+name)
	}
	r.fills = append(r.fills, strings.Join(places, ", ")+" = "+value)
	return names
}

func (r *rows) addKey(k *key) {
	element := lift.Text(r.index)
	if !r.byIndex {
		element = lift.Text(r.slice + "[" + r.index + "]")
	}
	formula, _ := k.Formula.With(map[*types.Var]lift.Formula{r.sides[0]: element, r.sides[1]: element})
	text := formula.Write(r.Pass, r.d, r.at)
	if r.byFormula[text] == nil {
		r.byFormula[text] = r.addFields(r.keyName(k), formula.Results(), text)
	}
	r.byKey[k] = r.byFormula[text]
}

// row returns how the code at n writes the keyed element of a side.
func (r *rows) row(v *types.Var, n ast.Node) string {
	if r.Lookup(n.Pos(), v.Name()) != v {
		r.d.Refuse("%s means something else where a key is needed", v.Name())
	}
	if r.byIndex {
		return r.name + "[" + v.Name() + "]"
	}
	return v.Name()
}

func (r *rows) read(k *key, n ast.Node) (texts []string) {
	for _, field := range r.byKey[k] {
		texts = append(texts, r.row(r.sides[k.side-first], n)+"."+field)
	}
	return texts
}

// comparison returns the function literal that compares two keyed elements.
func (r *rows) comparison() string {
	rewrite := r.Rewrite()
	for _, e := range r.elements {
		rewrite.Set(e, r.row(r.Var(e.(*ast.IndexExpr).Index), e)+".item")
	}
	for _, side := range r.sides {
		for _, id := range r.Uses(side) {
			if !r.byIndex {
				rewrite.Set(id, id.Name+".item")
			}
		}
	}
	dropped := r.droppedArgs(r.root)
	for _, k := range r.root.keys {
		for _, e := range k.Exprs {
			rewrite.Set(e, strings.Join(r.read(k, e), ", "))
			dropped = append(dropped, e)
		}
	}
	rewrite.Prune(r.d, r.compare, dropped)
	r.callHelpers(r.root, rewrite, r.read)

	a, b := r.sides[0].Name(), r.sides[1].Name()
	if a == "" {
		r.d.Refuse("the comparison's parameters have no names")
	}
	if r.reversed {
		a, b = b, a
	}
	typ, results := r.keyed, ""
	if r.byIndex {
		typ = r.d.Builtin("int")
	}
	switch fn := r.compare.(type) {
	case *ast.FuncDecl:
		results = r.Text(fn.Type.Results)
	case *ast.FuncLit:
		results = r.Text(fn.Type.Results)
	}
	return fmt.Sprintf("func(%s, %s %s) %s %s", a, b, typ, results, rewrite.Text(analysis.Body(r.compare)))
}
