package reflectlookup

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
)

const tableSource = `// ROW holds what OWNER needs to know of a struct field.
type ROW struct {
FIELDS
}

var CACHE @sync.Map // the results of FUNC

// FUNC describes each field of a struct type.
func FUNC(TYPE @reflect.Type PARAMS) []ROW {PREPARE
	if known, ok := CACHE.Load(KEY); ok {
		return known.([]ROW)
	}
	ROWS := @.make([]ROW, TYPE.NumField())
	for INDEX := range ROWS {
BODY
	}
	CACHE.Store(KEY, ROWS)
	return ROWS
}`

// A table is the edit of a walk.
type table struct {
	*walk
	d               *rule.Draft
	loopEdit, moves *rule.Rewrite // of the code that stays, and of the code that moves
	rows, row       string        // the names of the table and of one round's entry
	names           []string      // of the entry's fields
	fields, fills   []string
}

func (w *walk) costs() (costs []rule.Cost) {
	for _, stmt := range w.moved {
		costs = append(costs, w.Cost(stmt))
	}
	for _, call := range w.lifted {
		var under []string
		for inner := range analysis.Inside[*ast.CallExpr](call) {
			under = append(under, w.ProfileNames(inner)...)
		}
		costs = append(costs, w.Cost(call, under...))
	}
	return costs
}

func (w *walk) fix() *rule.Draft {
	top := w.Top(w.loop)
	d := w.Draft(top, "work out what depends only on the type once, and keep it in a table for each type")
	t := &table{walk: w, d: d, loopEdit: w.Rewrite(), moves: w.Rewrite()}
	t.rows, t.row = w.LocalName(w.loop, "fields", "plans"), w.LocalName(w.body().List[0], "info", "plan")
	w.GuardOrder(d, w.loop)
	if slices.ContainsFunc(w.moved, func(stmt ast.Stmt) bool { return !w.returns(stmt) }) {
		d.Review("all the fields are now looked at before the first is used; check that this cannot panic for one that the loop would not reach")
	}
	typeName := w.Text(w.typ)
	if w.Var(w.typ) == nil {
		typeName = w.LocalName(w.loop, "t", "typ")
	}
	for _, e := range w.types {
		t.moves.Set(e, typeName)
	}
	key, params, prepare, args := typeName, "", "", w.Text(w.typ)
	if w.tagKeys != nil {
		d.Review("a table is kept for each value of %s too; check that there are only a few, and that it stays the same during the loop", w.Text(w.tagKeys[0]))
		tagKey := w.LocalName(w.loop, "tagKey")
		for _, e := range w.tagKeys {
			t.moves.Set(e, tagKey)
		}
		key, params, args = w.LocalName(w.loop, "key", "cacheKey"), ", "+tagKey+" "+d.Builtin("string"), args+", "+w.Text(w.tagKeys[0])
		prepare = fmt.Sprintf("\n%s := struct {\nt %s\ntagKey string\n}{%s, %s}", key, rule.Std("reflect.Type"), typeName, tagKey)
	}
	body := t.moveAll()
	stem := rule.Lower(w.Owner(w.loop).Name())
	row, build := w.GlobalName(stem+"Field"), w.GlobalName(stem+"Fields")
	d.Declare(w.loop, strings.NewReplacer("ROWS", t.rows, "ROW", row, "OWNER", w.Owner(w.loop).Name(), "FIELDS", strings.Join(t.fields, "\n"),
		"CACHE", w.GlobalName(build+"Cache"), "FUNC", build, "TYPE", typeName, "INDEX", w.index.Name(), "BODY", body,
		"KEY", key, "PARAMS", params, "PREPARE", prepare).Replace(rule.Code(tableSource)))
	d.AddAbove(w.loop, t.rows+" := "+build+"("+args+")")
	t.loopEdit.Apply(d)
	return d
}

// moveAll rewrites the loop's body, and returns that of the loop which fills the table.
func (t *table) moveAll() string {
	start := fmt.Sprintf("{\n%s := &%s[%s]", t.row, t.rows, t.index.Name())
	if slices.ContainsFunc(t.moved, func(stmt ast.Stmt) bool { return t.Exits(stmt, t.loop) != 0 }) {
		start += "\nif !" + t.keep([]string{"wanted"}, []types.Type{types.Typ[types.Bool]}, "true")[0] + " {\ncontinue\n}"
	}
	t.loopEdit.Set(analysis.Span{From: t.body().Lbrace, To: t.body().Lbrace + 1}, start)
	needed := t.neededAgain()
	var lines []string
	for _, stmt := range t.moved {
		lines = append(lines, t.moves.Text(stmt))
		t.move(stmt, needed)
	}
	for _, call := range t.lifted {
		t.liftCall(call)
	}
	return strings.Join(append(lines, t.fills...), "\n")
}

// neededAgain makes each failing call a second time, so that no two callers share an error. It returns the variables that this needs.
func (t *table) neededAgain() (needed []*types.Var) {
	for _, stmt := range t.moved {
		check := t.failure(stmt)
		if check == nil {
			continue
		}
		assign := stmt.(*ast.AssignStmt)
		blanks := strings.Repeat("_, ", len(assign.Lhs)-1)
		if !t.VisibleAt(assign.Rhs[0], check.Body.List[0]) || t.SetsAny(assign.Rhs[0], stmt.Pos(), t.loop.End()) {
			t.d.Refuse("the call that may fail cannot be made again")
		}
		t.d.AddAbove(check.Body.List[0], blanks+t.Failing(check).Name()+" = "+t.Text(assign.Rhs[0])+" // an error of this caller's own")
		needed = append(needed, t.Free(assign.Rhs[0])...)
	}
	return needed
}

// move replaces a statement by one that reads its variables from the table, if the loop still needs any.
func (t *table) move(stmt ast.Stmt, needed []*types.Var) {
	var names, values []string
	for _, v := range t.declared(stmt) {
		if len(t.readsLeft(v)) > 0 || slices.Contains(needed, v) {
			names, values = append(names, v.Name()), append(values, t.keep([]string{v.Name()}, []types.Type{v.Type()}, v.Name())...)
		}
	}
	if len(names) == 0 {
		t.loopEdit.Delete(stmt)
	} else {
		t.loopEdit.Set(stmt, strings.Join(names, ", ")+" := "+strings.Join(values, ", "))
	}
}

func (t *table) liftCall(call *ast.CallExpr) {
	results := []types.Type{t.TypeOf(call)}
	if tuple, ok := results[0].(*types.Tuple); ok {
		results = nil
		for v := range tuple.Variables() {
			results = append(results, v.Type())
		}
	}
	name := rule.Lower(t.Callee(call).Name())
	if strings.HasPrefix(t.Called(call), "reflect.StructTag.") {
		if key, _ := t.StringValue(call.Args[0]); token.IsIdentifier(key) {
			name = key + "Tag"
		}
	}
	wanted := slices.Repeat([]string{name}, len(results))
	for i, target := range t.Targets(call) {
		if v := t.Var(target); v != nil && !analysis.Blank(target) {
			wanted[i] = v.Name()
		}
	}
	t.loopEdit.Set(call, strings.Join(t.keep(wanted, results, t.moves.Text(call)), ", "))
}

// keep adds fields for the results of value, and returns how the loop reads them.
func (t *table) keep(wanted []string, results []types.Type, value string) (reads []string) {
	var places []string
	for i, name := range wanted {
		for n := 2; slices.Contains(t.names, name) || token.IsKeyword(name); n++ {
			name = wanted[i] + strconv.Itoa(n)
		}
		t.names, t.fields = append(t.names, name), append(t.fields, name+" "+t.d.Type(results[i]))
		places, reads = append(places, t.rows+"["+t.index.Name()+"]."+name), append(reads, t.row+"."+name)
	}
	t.fills = append(t.fills, strings.Join(places, ", ")+" = "+value)
	return reads
}
