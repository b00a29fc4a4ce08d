package harness

import (
	"fmt"
	"io"
	"reflect"
	"slices"
	"time"
)

// MostItems is how many items are drained, and its square how many bytes.
const MostItems = 1000

// firstItems returns the first items of a reader, an iterator or a channel, and nil for anything else.
func firstItems(source any) [][]any {
	items := [][]any{}
	v := reflect.ValueOf(source)
	switch kind := v.Kind(); {
	case !slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Func, reflect.Chan, reflect.Struct}, kind), v.IsZero():
		return nil
	case kind == reflect.Chan && v.Type().ChanDir() != reflect.SendDir:
		late := reflect.SelectCase{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(time.After(50 * time.Millisecond))}
		for len(items) < MostItems {
			chosen, item, open := reflect.Select([]reflect.SelectCase{{Dir: reflect.SelectRecv, Chan: v}, late})
			if chosen != 0 || !open {
				break
			}
			items = append(items, []any{item.Interface()})
		}
		return items
	case kind == reflect.Func && (v.Type().CanSeq() || v.Type().CanSeq2()):
		v.Call([]reflect.Value{reflect.MakeFunc(v.Type().In(0), func(args []reflect.Value) []reflect.Value {
			var item []any
			for _, arg := range args {
				item = append(item, arg.Interface())
			}
			items = append(items, item)
			return []reflect.Value{reflect.ValueOf(len(items) < MostItems)}
		})})
		return items
	}
	if reader, ok := source.(io.Reader); ok {
		data, err := io.ReadAll(io.LimitReader(reader, MostItems*MostItems))
		return append(items, []any{string(data), fmt.Sprint(err)})
	}
	return nil
}
