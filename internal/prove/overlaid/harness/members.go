package harness

import (
	"reflect"
	"strings"
	"sync"
)

// Looking a name up in a type takes longer than most calls under test do, so each is looked up once.
var fieldIndexes, getters, viewNames sync.Map

type member struct {
	owner reflect.Type
	name  string
}

func remembered[T any](table *sync.Map, key any, find func() T) T {
	if known, ok := table.Load(key); ok {
		return known.(T)
	}
	found := find()
	table.Store(key, found)
	return found
}

func fieldNamed(v reflect.Value, name string) reflect.Value {
	return v.FieldByIndex(remembered(&fieldIndexes, member{v.Type(), name}, func() []int {
		field, _ := v.Type().FieldByName(name)
		return field.Index
	}))
}

func callGetter(receiver reflect.Value, name string) reflect.Value {
	getter := remembered(&getters, member{receiver.Type(), name}, func() reflect.Value {
		method, _ := receiver.Type().MethodByName(name)
		return method.Func
	})
	return getter.Call([]reflect.Value{receiver})[0]
}

// viewName returns a type's key in Batch.Views.
func viewName(t reflect.Type) string {
	return remembered(&viewNames, t, func() string {
		name, _, _ := strings.Cut(t.Name(), "[")
		return t.PkgPath() + "." + name
	})
}
