package reflectlookup

import (
	"go/ast"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

const typeField = `var NAMETables @sync.Map // reflect.Type to map[string]reflect.StructField

// NAME is t.FieldByName(name), by way of a table for each type.
func NAME(t @reflect.Type, name @.string) (@reflect.StructField, @.bool) {
	table, ok := NAMETables.Load(t)
	if !ok {
		t.FieldByName(name) // panics unless t is a struct
		fields := map[@.string]@reflect.StructField{}
		for _, f := range @reflect.VisibleFields(t) {
			if found, ok := t.FieldByName(f.Name); ok {
				fields[f.Name] = found
			}
		}
		table, _ = NAMETables.LoadOrStore(t, fields)
	}
	f, ok := table.(map[@.string]@reflect.StructField)[name]
	if !ok {
		return t.FieldByName(name)
	}
	return f, true
}`

const valueField = `var NAMETables @sync.Map // reflect.Type to map[string][]int

// NAME is v.FieldByName(name), by way of a table for each type.
func NAME(v @reflect.Value, name @.string) @reflect.Value {
	if v.Kind() != @reflect.Struct {
		return v.FieldByName(name)
	}
	t := v.Type()
	table, ok := NAMETables.Load(t)
	if !ok {
		indexes := map[@.string][]@.int{}
		for _, f := range @reflect.VisibleFields(t) {
			if found, ok := t.FieldByName(f.Name); ok {
				indexes[f.Name] = found.Index
			}
		}
		table, _ = NAMETables.LoadOrStore(t, indexes)
	}
	if index, ok := table.(map[@.string][]@.int)[name]; ok {
		return v.FieldByIndex(index)
	}
	return v.FieldByName(name)
}`

const valueMethod = `var NAMETables @sync.Map // reflect.Type to map[string]int

// NAME is v.MethodByName(name), by way of a table for each type.
func NAME(v @reflect.Value, name @.string) @reflect.Value {
	if !v.IsValid() || v.NumMethod() == 0 {
		return v.MethodByName(name)
	}
	t := v.Type()
	table, ok := NAMETables.Load(t)
	if !ok {
		indexes := map[@.string]@.int{}
		for i := t.NumMethod() - 1; i >= 0; i-- {
			indexes[t.Method(i).Name] = i
		}
		table, _ = NAMETables.LoadOrStore(t, indexes)
	}
	if i, ok := table.(map[@.string]@.int)[name]; ok {
		return v.Method(i)
	}
	return @reflect.Value{}
}`

const typeMethod = `var NAMETables @sync.Map // reflect.Type to map[string]reflect.Method

// NAME is t.MethodByName(name), by way of a table for each type.
func NAME(t @reflect.Type, name @.string) (@reflect.Method, @.bool) {
	table, ok := NAMETables.Load(t)
	if !ok {
		methods := map[@.string]@reflect.Method{}
		for i := t.NumMethod() - 1; i >= 0; i-- {
			m := t.Method(i)
			methods[m.Name] = m
		}
		table, _ = NAMETables.LoadOrStore(t, methods)
	}
	m, ok := table.(map[@.string]@reflect.Method)[name]
	return m, ok
}`

const valueFieldFunc = `var NAMENames @sync.Map // reflect.Type to []string

// NAME is v.FieldByNameFunc(match), by way of a list of names for each type that embeds nothing.
func NAME(v @reflect.Value, match func(@.string) @.bool) @reflect.Value {
	if v.Kind() != @reflect.Struct {
		return v.FieldByNameFunc(match)
	}
	t := v.Type()
	known, ok := NAMENames.Load(t)
	if !ok {
		var names []@.string
		for i := 0; i < t.NumField(); i++ {
			if t.Field(i).Anonymous {
				names = nil
				break
			}
			names = @.append(names, t.Field(i).Name)
		}
		known, _ = NAMENames.LoadOrStore(t, names)
	}
	names := known.([]@.string)
	if names == nil {
		return v.FieldByNameFunc(match)
	}
	var found @reflect.Value
	for i, name := range names {
		if !match(name) {
			continue
		}
		if found.IsValid() {
			return @reflect.Value{} // two matches cancel each other
		}
		found = v.Field(i)
	}
	return found
}`

const typeImplements = `var NAMEAnswers @sync.Map // [2]reflect.Type to bool

// NAME is t.Implements(u), which it works out once for each pair.
func NAME(t, u @reflect.Type) @.bool {
	if t.NumMethod() == 0 {
		return t.Implements(u) // there is little to search
	}
	answer, ok := NAMEAnswers.Load([2]@reflect.Type{t, u})
	if !ok {
		answer = t.Implements(u)
		NAMEAnswers.Store([2]@reflect.Type{t, u}, answer)
	}
	return answer.(@.bool)
}`

const visibleFields = `var NAMEByType @sync.Map

// NAME is reflect.VisibleFields, but all its callers share one result for each type.
func NAME(t @reflect.Type) []@reflect.StructField {
	fields, ok := NAMEByType.Load(t)
	if !ok {
		fields, _ = NAMEByType.LoadOrStore(t, @reflect.VisibleFields(t))
	}
	return fields.([]@reflect.StructField)
}`

// tables holds the name and the source of the helper for each look-up that has one.
var tables = map[string][2]string{
	"reflect.Type.FieldByName":      {"structFieldByName", typeField},
	"reflect.Value.FieldByName":     {"fieldByName", valueField},
	"reflect.Value.MethodByName":    {"methodByName", valueMethod},
	"reflect.Type.MethodByName":     {"typeMethodByName", typeMethod},
	"reflect.Value.FieldByNameFunc": {"fieldByNameFunc", valueFieldFunc},
	"reflect.Type.Implements":       {"implements", typeImplements},
	"reflect.VisibleFields":         {"visibleFields", visibleFields},
}

// byTable returns the fix that sends a look-up through a helper, or nil if it has none.
func (f *finder) byTable(call *ast.CallExpr) *rule.Draft {
	name := f.Called(call)
	helper, ok := tables[name]
	if !ok {
		return nil
	}
	d := f.Draft(call, "look in a table that is built once for each type")
	if !f.GoAtLeast(call, "go1.17") && name != "reflect.VisibleFields" {
		// Promoted fields then take the slow way.
		helper[1] = strings.Replace(helper[1], "for _, f := range @reflect.VisibleFields(t) {", "for i := 0; i < t.NumField(); i++ {\nf := t.Field(i)", 1)
	}
	f.GuardOrder(d, call)
	args := f.Text(call.Args[0])
	if name != "reflect.VisibleFields" {
		receiver := analysis.Operand(call, analysis.Receiver)
		if len(call.Args) != 1 || analysis.Name(f.Callee(call)) != f.TypeOf(receiver).String()+"."+f.Callee(call).Name() {
			d.Refuse("the receiver is not a plain reflect.Value or reflect.Type")
		}
		args = f.Text(receiver) + ", " + args
	}
	if name == "reflect.Value.FieldByNameFunc" {
		d.MovesFrames(call)
	}
	if name == "reflect.VisibleFields" || name == "reflect.Type.FieldByName" {
		gradeSharing(d, f.UsageOf(call))
	}
	d.Replace(call, d.Helper(helper[0], helper[1])+"("+args+")")
	return d
}

// gradeSharing holds a fix to account for giving every caller the same memory.
func gradeSharing(d *rule.Draft, usage analysis.Usage) {
	switch {
	case usage&analysis.Changed != 0:
		d.Refuse("the result is changed, so calls cannot share one")
	case usage.Outlives():
		d.Review("all calls now share one result for each type, and it goes out of sight; check that nothing changes it")
	}
}
