package player

import (
	"cmp"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"

	"github.com/pitstop/pitstop/internal/workload/calls/tap"
)

const (
	// mostNodes bounds the description of one argument, and mostNodesOfResult that of one that an earlier call made.
	mostNodes, mostNodesOfResult = 120_000, 2_000
	deepest                      = 24
	longestText                  = 4 << 20
)

var (
	readerType = reflect.TypeFor[io.Reader]()
	writerType = reflect.TypeFor[io.Writer]()
	errorType  = reflect.TypeFor[error]()
	timeType   = reflect.TypeFor[time.Time]()
)

// A describer finds the plain data in one argument.
type describer struct {
	*recorder
	test string
	// left is how many more values it may look at. It is negative once the argument proves too large, or cyclic.
	left  int
	depth int
	above []identity // the pointers being followed
	// inBlank is set while a zero element is described, and inResult within what an earlier call made.
	inBlank, inResult bool
}

func (r *recorder) describe(test string, v reflect.Value) Value {
	d := &describer{recorder: r, test: test, left: mostNodes}
	described := d.value(v)
	if d.left < 0 {
		return Value{Type: described.Type}
	}
	return described
}

func (d *describer) value(v reflect.Value) Value {
	source := d.sourceOf(d.test, v)
	if source == nil || d.inResult {
		return d.contents(v)
	}
	out := Value{Type: d.typeIndex(v.Type())}
	// What a declared map or slice holds may be a representation, which only its own package may write.
	if v.Kind() == reflect.Struct || v.Type().PkgPath() == "" {
		inner := &describer{recorder: d.recorder, test: d.test, left: mostNodesOfResult, inResult: true}
		if contents := inner.contents(v); inner.left >= 0 {
			out = contents
		}
	}
	out.Source, out.Rebuild = source, true
	return out
}

func (d *describer) contents(v reflect.Value) Value {
	out := Value{Type: d.typeIndex(v.Type())}
	d.left--
	// Maps and slices can hold themselves too.
	if d.depth > 4*deepest {
		d.left = -1
	}
	if d.left < 0 {
		return out
	}
	d.depth++
	defer func() { d.depth-- }()
	if text, ok := unread(v); ok {
		out.Form, out.Text, out.Rebuild = Stream, text, true
		return out
	}
	switch kind := v.Kind(); {
	case kind == reflect.Bool:
		out.Form = Bool
		if v.Bool() {
			out.Number = 1
		}
	case v.CanInt():
		out.Form, out.Number = Int, v.Int()
	case v.CanUint() && kind != reflect.Uintptr:
		out.Form, out.Number = Uint, int64(v.Uint())
	case v.CanFloat():
		out.Form, out.Number = Float, int64(math.Float64bits(v.Float()))
	case kind == reflect.String:
		d.text(&out, v.String())
	case isBytes(v.Type()):
		d.text(&out, string(v.Bytes()))
		out.Nil = v.IsNil()
	case kind == reflect.Slice || kind == reflect.Array:
		d.list(&out, v)
	case kind == reflect.Map:
		d.entries(&out, v)
	case v.IsZero() && kind != reflect.Struct:
		out.Form = Zero
	case kind == reflect.Struct:
		d.fields(&out, v)
	case kind == reflect.Pointer || kind == reflect.Interface:
		d.target(&out, v)
	}
	out.Rebuild = out.Rebuild || slices.ContainsFunc(out.Elems, func(e Value) bool { return e.Rebuild })
	return out
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem() == reflect.TypeFor[byte]()
}

func (d *describer) text(out *Value, text string) {
	if len(text) <= longestText {
		out.Form, out.Text = Text, d.marked(strings.Clone(text))
	}
	if out.Form == Text && out.Text != text {
		out.Rebuild, d.temporary[out.Text] = true, text
	}
}

func (d *describer) list(out *Value, v reflect.Value) {
	out.Form, out.IsArray = List, v.Kind() == reflect.Array
	out.Nil = !out.IsArray && v.IsNil()
	for i := 0; i < v.Len() && d.left >= 0; i++ {
		elem := d.value(v.Index(i))
		elem.From = i
		out.Elems = append(out.Elems, elem)
	}
	if v.Len() == 0 {
		out.Blank = d.blank(v.Type().Elem())
	}
}

// blank describes a zero element, unless that may lead on for ever.
func (d *describer) blank(t reflect.Type) *Value {
	if d.inBlank {
		return nil
	}
	d.inBlank = true
	defer func() { d.inBlank = false }()
	zero := d.contents(reflect.Zero(t))
	zero.From = -1
	return &zero
}

func (d *describer) entries(out *Value, v reflect.Value) {
	keys, ok := sortedKeys(v)
	if !ok {
		return
	}
	out.Form, out.Nil = Map, v.IsNil()
	for i, key := range keys {
		pair := []Value{d.contents(key), d.value(v.MapIndex(key))}
		out.Elems = append(out.Elems, Value{Form: Entry, From: i, Elems: pair, Rebuild: pair[0].Rebuild || pair[1].Rebuild})
		if d.left < 0 {
			return
		}
	}
	if len(keys) > 0 {
		return
	}
	if key, value := d.blank(v.Type().Key()), d.blank(v.Type().Elem()); key != nil {
		out.Blank = &Value{Form: Entry, From: -1, Elems: []Value{*key, *value}}
	}
}

// sortedKeys gives a map's keys an order that is the same in any process, if they are all strings or integers.
func sortedKeys(m reflect.Value) ([]reflect.Value, bool) {
	type sortable struct {
		key    reflect.Value
		text   string
		number int64
	}
	var list []sortable
	for _, key := range m.MapKeys() {
		switch plain := concrete(key); {
		case plain.Kind() == reflect.String:
			list = append(list, sortable{key: key, text: plain.String()})
		case plain.CanInt():
			list = append(list, sortable{key: key, number: plain.Int()})
		case plain.CanUint():
			list = append(list, sortable{key: key, number: int64(plain.Uint())})
		default:
			return nil, false
		}
	}
	slices.SortFunc(list, func(a, b sortable) int {
		return cmp.Or(cmp.Compare(a.text, b.text), cmp.Compare(a.number, b.number), cmp.Compare(concrete(a.key).Kind(), concrete(b.key).Kind()))
	})
	keys := make([]reflect.Value, len(list))
	for i, s := range list {
		keys[i] = s.key
	}
	return keys, true
}

// concrete returns what an interface holds, and any other value as it is.
func concrete(v reflect.Value) reflect.Value {
	if v.Kind() == reflect.Interface && !v.IsNil() {
		return v.Elem()
	}
	return v
}

func (d *describer) fields(out *Value, v reflect.Value) {
	t := v.Type()
	if t == timeType {
		at := v.Interface().(time.Time)
		if at.Equal(time.Unix(0, at.UnixNano())) {
			out.Form, out.Number = Time, at.UnixNano()
		}
		return
	}
	if hasPrivateState(v) {
		d.wrapped(out, v)
		return
	}
	out.Form = Struct
	for i := range t.NumField() {
		if t.Field(i).IsExported() {
			field := d.value(v.Field(i))
			field.Name, field.From = t.Field(i).Name, i
			out.Elems = append(out.Elems, field)
		}
	}
}

// hasPrivateState reports whether a struct was made by its own package, which may rely on what holds between its fields.
func hasPrivateState(v reflect.Value) bool {
	// A request has a private context, and callers set its fields all the same.
	if v.Type().String() == "http.Request" {
		return false
	}
	for i := range v.NumField() {
		if !v.Type().Field(i).IsExported() && !v.Field(i).IsZero() {
			return true
		}
	}
	return false
}

// wrapped looks for the stream behind a reader such as bufio's.
func (d *describer) wrapped(out *Value, v reflect.Value) {
	if !reflect.PointerTo(v.Type()).Implements(readerType) || tap.IsOwn(v.Type()) {
		return
	}
	v = addressable(v)
	for i := range v.NumField() {
		if !v.Field(i).Type().Implements(readerType) {
			continue
		}
		// Only a Stream asks to be rebuilt.
		if inner := d.value(exposed(v.Field(i))); inner.Rebuild {
			inner.From = i
			out.Form, out.Elems = Wrapper, []Value{inner}
			return
		}
	}
}

func (d *describer) target(out *Value, v reflect.Value) {
	form := Interface
	if v.Kind() == reflect.Pointer {
		// An error may be a sentinel, which a copy would not be.
		isSentinel := v.Type().Implements(errorType) && tap.Keeps(v)
		if isSentinel || len(d.above) > deepest {
			return
		}
		pointer := identity{typ: v.Type(), at: v.UnsafePointer()}
		if slices.Contains(d.above, pointer) {
			d.left = -1
			return
		}
		form, d.above = Pointer, append(d.above, pointer)
		defer func() { d.above = d.above[:len(d.above)-1] }()
	}
	inner := d.value(v.Elem())
	if form == Interface || inner.Form != Opaque || inner.Source != nil {
		out.Form, out.Elems = form, []Value{inner}
	}
}

func addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	return shallowCopy(v)
}

func shallowCopy(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// exposed returns an addressable field as if it were exported.
func exposed(field reflect.Value) reflect.Value {
	return reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem()
}
