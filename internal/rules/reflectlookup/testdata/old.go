// go 1.13
package main

import (
	"fmt"
	"reflect"
	"strings"
)

type base struct{ ID int }

type plain struct {
	Name, NAME string
	Age        int
	_, _       int
}

type embedding struct {
	base
	Age int
}

func (embedding) String() string { return "e" }

func show(v reflect.Value) {
	if v.IsValid() {
		fmt.Print(v.Type(), v.CanSet())
	}
	fmt.Println(";")
}

func exact(v reflect.Value, name string) {
	show(v.FieldByName(name)) // want safe
}

func folded(v reflect.Value, name string) {
	show(v.FieldByNameFunc(func(field string) bool { return strings.EqualFold(field, name) })) // want safe
}

func prints(v reflect.Value, u reflect.Type) {
	fmt.Println(v.Type().Implements(u)) // want safe
}

func main() {
	stringer, failure := reflect.TypeOf((*fmt.Stringer)(nil)).Elem(), reflect.TypeOf((*error)(nil)).Elem()
	for _, value := range []interface{}{&plain{}, &embedding{}, &struct{}{}, &embedding{}} {
		v := reflect.ValueOf(value).Elem()
		for _, name := range []string{"Name", "name", "age", "ID", "id", "base", "_", ""} {
			exact(v, name)
			folded(v, name)
		}
		prints(v, stringer)
		prints(v, failure)
	}
}
