package main

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

type column struct {
	name  string
	width int
}

type tagError struct{ field string }

func (e *tagError) Error() string { return "bad tag on " + e.field }

func (c *column) configure(tag string) (err error) {
	c.width, err = strconv.Atoi(tag)
	return err
}

func columnsOf(t reflect.Type) ([]column, error) {
	var cols []column
	for i := range t.NumField() {
		f := t.Field(i)
		c := column{name: f.Name}
		if c.configure(f.Tag.Get("width")) != nil { // want safe
			return nil, &tagError{f.Name}
		}
		cols = append(cols, c)
	}
	return cols, nil
}

var calls int

func width(v any) (total int, err error) {
	calls++
	cols, err := columnsOf(reflect.TypeOf(v))
	for _, c := range cols {
		total += c.width
	}
	return total, err
}

// Its caller changes the result, and so gets a copy.
func names(v any, key string) (list []string) {
	t := reflect.TypeOf(v)
	for i := 0; i < t.NumField(); i++ {
		list = append(list, t.Field(i).Tag.Get(key)) // want safe
	}
	return list
}

func marked(v any) []string {
	list := names(v, "name")
	if len(list) > 0 {
		list[0] += "*"
	}
	return list
}

type encoder struct{ tagName string }

func (e *encoder) plan(v reflect.Value) (map[string]int, bool) {
	indexes := map[string]int{}
	for i := range v.NumField() {
		indexes[v.Type().Field(i).Tag.Get(e.tagName)] = i // want review: each value of e.tagName
	}
	return indexes, len(indexes) > 1
}

func (e *encoder) size(v any) int {
	indexes, _ := e.plan(reflect.ValueOf(v))
	return len(indexes)
}

var registered = map[string]bool{}

func known(t reflect.Type) (n int) {
	for i := range t.NumField() {
		// The map can change, so only the fields are kept.
		if registered[t.Field(i).Name] { // want safe
			n++
		}
	}
	return n
}

func encode(v reflect.Value) string {
	var out []string
	t := v.Type()
	for i := 0; i < t.NumField(); i++ {
		value := v.Field(i)
		f := t.Field(i) // want safe
		tag := f.Tag.Get("name")
		if tag == "-" || !f.IsExported() {
			continue
		}
		name, options, _ := strings.Cut(tag, ",")
		if name == "" {
			name = strings.ToLower(f.Name)
		}
		if value.IsZero() && strings.Contains(options, "omitempty") {
			continue
		}
		out = append(out, name+"="+fmt.Sprint(value))
	}
	return strings.Join(out, "&")
}

func parseWidth(field, tag string) (int, error) {
	n, err := strconv.Atoi(strings.Split(tag, ",")[0])
	if err != nil {
		return 0, &tagError{field}
	}
	return n, nil
}

func pad(v reflect.Value) (out string, err error) {
	for i := range v.NumField() {
		f := v.Type().Field(i) // want review: cannot panic
		n, err := parseWidth(f.Name, f.Tag.Get("width"))
		if err != nil {
			return out, err
		}
		out += fmt.Sprintf("%*v", n, v.Field(i))
	}
	return out, nil
}

func changesParts(v reflect.Value) (out string) {
	t := v.Type()
	for i := range t.NumField() {
		// Only the tag is kept, since each round changes its own parts.
		tag := t.Field(i).Tag.Get("name") // want safe
		parts := strings.Split(tag, ",")
		parts[0] += fmt.Sprint(v.Field(i))
		out += parts[0]
	}
	return out
}

func byName(v reflect.Value, name string) []any {
	f, ok := v.Type().FieldByName(name)   // want safe
	m, has := v.Type().MethodByName(name) // want safe
	return []any{
		f.Name, ok, m.Index, has,
		v.FieldByName(name).Kind(),  // want safe
		v.MethodByName(name).Kind(), // want safe
	}
}

func visible(v reflect.Value) (out string) {
	for _, f := range reflect.VisibleFields(v.Type()) { // want safe
		out += f.Name + v.FieldByIndex(f.Index).Kind().String()
	}
	return out
}

func (e *encoder) keys(v reflect.Value) (out string) {
	for i := range v.NumField() {
		name := strings.Split(v.Type().Field(i).Tag.Get(e.tagName), ",") // want review: each value of e.tagName
		out += name[0] + fmt.Sprint(v.Field(i)) + optionOf(v.Type().Field(i).Tag.Get("name"), v.Field(i))
	}
	return out
}

func optionOf(tag string, v reflect.Value) string { return splitOptions(tag)[0] + v.Kind().String() }

func splitOptions(tag string) []string { return strings.Split(tag+",none", ",")[1:] } // want safe

func one(v reflect.Value, i int) string {
	return v.Type().Field(i).Name + v.String() // want advice: told apart
}

type base struct{ ID, Shared int }
type other struct{ Shared int }

type good struct {
	A string `width:"3" name:"a,omitempty"`
	B int    `width:"4" name:"-"`
	c int    `width:"1"`
}

func (good) Describe() {}

type bad struct {
	base `width:"2"`
	other
	X int `name:",omitempty"`
}

func main() {
	e := &encoder{"name"}
	for range 2 {
		for _, x := range []any{good{"x", 1, 2}, good{}, bad{X: 3}, struct{}{}} {
			v := reflect.ValueOf(x)
			n, err := width(x)
			padded, padErr := pad(v)
			fmt.Println(n, err, padded, padErr, marked(x), marked(x) == nil, e.size(x), known(v.Type()), encode(v), changesParts(v), visible(v), e.keys(v))
			for _, err := range []error{err, padErr} {
				if bad := new(tagError); errors.As(err, &bad) {
					bad.field = "changed by a caller"
				}
			}
			for _, name := range []string{"A", "c", "ID", "Shared", "Describe", "", "none"} {
				fmt.Println(byName(v, name))
			}
		}
		hazards()
		registered["A"], e.tagName = true, "width"
	}
	fmt.Println(one(reflect.ValueOf(good{}), 1))
}

func guarded(v reflect.Value) (out []string) {
	t := v.Type()
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		out = append(out, t.Field(i).Tag.Get("name"), v.Field(i).String()) // want advice; advice
	}
	return out
}

func received(v reflect.Value, cells chan string) (out []string) {
	t := v.Type()
	for i := range t.NumField() {
		cell := <-cells
		if t.Field(i).Tag.Get("name") == "" { // want safe
			continue
		}
		out = append(out, cell, v.Field(i).String())
	}
	return out
}

func hazards() {
	cells := make(chan string, 2)
	cells <- "first"
	cells <- "second"
	skipsOne := struct {
		A string
		B string `name:"b"`
	}{}
	fmt.Println(guarded(reflect.ValueOf(1)), received(reflect.ValueOf(skipsOne), cells))
}
