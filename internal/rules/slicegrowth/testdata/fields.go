package main

import (
	"fmt"
	"reflect"
)

// A struct's fields are few, so their number needs no limit.
func exported(t reflect.Type) []string {
	var names []string
	for i := 0; i < t.NumField(); i++ {
		if field := t.Field(i); field.IsExported() {
			names = append(names, field.Name) // want review: might add
		}
	}
	return names
}

func main() {
	fmt.Printf("%#v %#v\n", exported(reflect.TypeOf(struct{ a int }{})), exported(reflect.TypeOf(struct{ A, b, C int }{})))
}
