package harness

import "reflect"

// wipe clears the slices and maps that a caller can reach in some values.
func (r *run) wipe(key Key, values []reflect.Value) {
	for i, v := range values {
		cleared := Cleared{Key: Key{key.Kind, key.Call, i}}
		r.walker(r.batch.Verbose).eachContainer(v, Root, 0, func(v reflect.Value, expr string) {
			v.Clear()
			cleared.Exprs = append(cleared.Exprs, expr)
		})
		r.noteCleared(cleared)
	}
}

// appendTo does to each slice in some values what appending a zero would, which shows if two share an array.
func (r *run) appendTo(key Key, values []reflect.Value) {
	for i, v := range values {
		cleared := Cleared{Key: Key{key.Kind, key.Call, i}}
		r.walker(r.batch.Verbose).eachContainer(v, Root, 0, func(v reflect.Value, expr string) {
			if v.Kind() != reflect.Slice {
				return
			}
			if v.Len() < v.Cap() {
				v.Slice(v.Len(), v.Len()+1).Clear()
			}
			cleared.Appended = append(cleared.Appended, expr)
		})
		r.noteCleared(cleared)
	}
}

// edit changes the plain exported fields of the structs that some values point to.
func (r *run) edit(key Key, values []reflect.Value) {
	for i, v := range values {
		if v.Kind() != reflect.Pointer || v.Elem().Kind() != reflect.Struct {
			continue
		}
		cleared := Cleared{Key: Key{key.Kind, key.Call, i}}
		w := r.walker(false)
		view, viewed := w.view(v.Elem().Type())
		names, _ := w.fields(v.Elem(), view, viewed)
		for _, name := range names {
			field := fieldNamed(v.Elem(), name)
			if !field.CanSet() {
				continue
			}
			saved := reflect.ValueOf(field.Interface())
			if how := change(field); how != "" {
				cleared.Edits = append(cleared.Edits, Root+"."+name+how)
				r.undo = append(r.undo, func() { field.Set(saved) }) // the struct may outlive the case
			}
		}
		r.noteCleared(cleared)
	}
}

// change returns the end of the statement that does the same, or "" if it leaves a field alone.
func change(field reflect.Value) string {
	switch {
	case field.CanInt():
		field.SetInt(field.Int() + 1)
		return "++"
	case field.CanUint():
		field.SetUint(field.Uint() + 1)
		return "++"
	case field.CanFloat():
		field.SetFloat(field.Float() + 1)
		return "++"
	case field.Kind() == reflect.String:
		field.SetString(field.String() + "x")
		return ` += "x"`
	}
	return ""
}

func (r *run) noteCleared(c Cleared) {
	if r.batch.Verbose && len(c.Exprs)+len(c.Appended)+len(c.Edits) > 0 {
		r.outcome.Cleared = append(r.outcome.Cleared, c)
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

// eachContainer visits the slices and maps with elements that a caller can reach in v, inner ones first.
func (w *walker) eachContainer(v reflect.Value, expr string, depth int, visit func(v reflect.Value, expr string)) {
	view, viewed := w.view(v.Type())
	switch kind := v.Kind(); {
	case depth > 4 || viewed && kind != reflect.Struct:
	case kind == reflect.Pointer && !v.IsNil() && v.Elem().Kind() == reflect.Struct:
		w.eachContainer(v.Elem(), expr, depth+1, visit)
	case kind == reflect.Struct && (viewed || v.Type().PkgPath() == ""):
		v = addressable(v)
		fields, _ := w.fields(v, view, viewed)
		for _, name := range fields {
			if name != "_" {
				w.eachContainer(exposed(v.FieldByName(name)), w.sub(expr, ".%s", name), depth+1, visit)
			}
		}
	case kind == reflect.Slice && v.Len() > 0:
		for i := 0; mutable(v.Type().Elem()) && i < v.Len(); i++ {
			w.eachContainer(v.Index(i), w.sub(expr, "[%d]", i), depth+1, visit)
		}
		visit(v, expr)
	case kind == reflect.Map && v.Len() > 0:
		if isScalar(v.Type().Key()) && mutable(v.Type().Elem()) {
			for key, value := range v.Seq2() {
				w.eachContainer(value, w.sub(expr, "[%#v]", key), depth+1, visit)
			}
		}
		visit(v, expr)
	}
}
