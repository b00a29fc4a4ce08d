package harness

import "reflect"

func (r *run) wipe(key Key, values []reflect.Value) {
	for i, v := range values {
		w := r.walker(r.batch.Verbose)
		w.wipe(v, Root, 0)
		key.Index = i
		if len(w.wiped) > 0 {
			r.outcome.Cleared = append(r.outcome.Cleared, Cleared{key, w.wiped})
		}
	}
}

// mutable reports whether a value of type t can be changed through a copy of it.
func mutable(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Slice, reflect.Map, reflect.Pointer, reflect.Interface, reflect.Struct, reflect.Array:
		return true
	}
	return false
}

// wipe clears the slices and maps that a caller can reach in v.
func (w *walker) wipe(v reflect.Value, expr string, depth int) {
	view, viewed := w.view(v.Type())
	switch kind := v.Kind(); {
	case depth > 4 || viewed && kind != reflect.Struct:
	case kind == reflect.Pointer && !v.IsNil() && v.Elem().Kind() == reflect.Struct:
		w.wipe(v.Elem(), expr, depth+1)
	case kind == reflect.Struct && (viewed || v.Type().PkgPath() == ""):
		v = addressable(v)
		fields, _ := w.fields(v, view, viewed)
		for _, name := range fields {
			if name != "_" {
				w.wipe(exposed(v.FieldByName(name)), w.sub(expr, ".%s", name), depth+1)
			}
		}
	case (kind == reflect.Slice || kind == reflect.Map) && v.Len() > 0:
		for i := 0; kind == reflect.Slice && mutable(v.Type().Elem()) && i < v.Len(); i++ {
			w.wipe(v.Index(i), w.sub(expr, "[%d]", i), depth+1)
		}
		v.Clear()
		if w.verbose {
			w.wiped = append(w.wiped, expr)
		}
	}
}
