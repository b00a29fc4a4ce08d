package player

import (
	"context"
	"reflect"
	"strings"

	"github.com/pitstop/pitstop/internal/workload/calls/tap"
)

var contextType = reflect.TypeFor[context.Context]()

// snapshot copies a call's arguments, less the absent ones. It returns a function that
// makes more copies, or nil if the call cannot be made again, and the size of one.
func snapshot(c *tap.Call, absent []bool) (fresh func() []reflect.Value, size int) {
	isFlat := true
	for i, arg := range c.Args {
		held := concrete(arg)
		if held.Kind() == reflect.Chan && !absent[i] {
			return nil, 0 // nobody is at its other end any more
		}
		if strings.HasPrefix(held.Type().String(), "*testing.") {
			return nil, 0
		}
		isConstant := held.Kind() <= reflect.Complex128 || held.Kind() == reflect.String
		isFlat = isFlat && (absent[i] || isConstant)
		if absent[i] {
			defer arg.Set(shallowCopy(arg))
			arg.SetZero()
		}
		// The test's own context ends with the test.
		if arg.Type() == contextType && !arg.IsZero() {
			defer arg.Set(shallowCopy(arg))
			arg.Set(reflect.ValueOf(context.WithoutCancel(arg.Interface().(context.Context))))
		}
	}
	// Most calls need no deep copy, which is slow to plan.
	if isFlat {
		saved := shallowCopies(c.Args)
		return func() []reflect.Value { return shallowCopies(saved) }, 0
	}
	taken, err := tap.Take(c)
	if err != nil {
		return nil, 0
	}
	return taken.Fresh, taken.Bytes
}

func shallowCopies(values []reflect.Value) []reflect.Value {
	copies := make([]reflect.Value, len(values))
	for i, v := range values {
		copies[i] = shallowCopy(v)
	}
	return copies
}
