package main

import (
	"fmt"
	"reflect"
	"time"
)

type tagged struct {
	reflect.Type
	tags []string
}

func prints(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[fmt.Stringer]()) // miss: a tagged cannot be hashed
}

func main() {
	for _, v := range []any{time.Second, 1} {
		fmt.Println(prints(tagged{Type: reflect.TypeOf(v)}))
	}
}
