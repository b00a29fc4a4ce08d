package harness

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"reflect"
	"strconv"
	"strings"
	"unsafe"
)

// SpareLength is the spare capacity of a slice in a case that asks for some.
const SpareLength = 8

// mostCallbacks is how many calls of callbacks are noted.
const mostCallbacks = 1000

var errorType = reflect.TypeFor[error]()

// build returns the addressable value of type t that v describes.
func (r *run) build(v Value, t reflect.Type) reflect.Value {
	out := reflect.New(t).Elem()
	switch v.Form {
	case Plain:
		r.fill(out, v)
	case Typed:
		out.Set(r.build(v.Elems[0], reflect.TypeOf(r.Types[v.Int]).Elem()))
	case Made, FromRecipe:
		if made := adapt(r.make(v), t); made.CanAddr() && made.Type() == t {
			out = made
		} else {
			out.Set(made)
		}
	}
	for _, f := range v.Fields {
		field := exposed(out.FieldByName(f.Name))
		field.Set(r.build(f.Value, field.Type()))
	}
	for _, call := range v.Then {
		fn, first := r.function(call.Func, out)
		r.invoke(fn, append(first, r.arguments(fn, len(first), call.Args)...))
	}
	return out
}

// inRound builds the values of one round of a Growth. Those of later rounds are not numbered or watched.
func (r *run) inRound(round int, g Growth, build func()) {
	if round == 0 {
		build()
		return
	}
	defer func(offset int64, made, watches int) {
		r.offset, r.made, r.watches = offset, made, r.watches[:watches]
	}(r.offset, r.made, len(r.watches))
	r.offset = int64(round) * g.Step
	build()
}

// unvaried keeps the current round from changing what is built until the function that it returns is called.
func (r *run) unvaried() (restore func()) {
	offset := r.offset
	r.offset = 0
	return func() { r.offset = offset }
}

// text returns the contents of a string or of bytes.
func (r *run) text(v Value) string {
	text := v.Str
	if n := v.Grown.Length; n > 0 && text != "" {
		text = strings.Repeat(text, n/len(text)+1)[:n]
	}
	if r.offset != 0 {
		text += strconv.FormatInt(r.offset, 10)
	}
	return text
}

// adapt turns a T into a *T, or back, as want needs.
func adapt(v reflect.Value, want reflect.Type) reflect.Value {
	switch {
	case v.Type().AssignableTo(want):
		return v
	case v.Kind() == reflect.Pointer && v.Type().Elem().AssignableTo(want):
		return v.Elem()
	}
	return addressable(v).Addr()
}

func addressable(v reflect.Value) reflect.Value {
	if v.CanAddr() {
		return v
	}
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

// exposed returns an addressable field as if it were exported.
func exposed(field reflect.Value) reflect.Value {
	return reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem()
}

func (r *run) make(v Value) reflect.Value {
	number := r.made
	r.made++
	if v.Form == FromRecipe {
		defer r.unvaried()() // an HTTP method must stay one
		recipe := r.Recipes[v.Int]
		fn := reflect.ValueOf(recipe.Make)
		results := fn.Call(r.arguments(fn, 0, v.Elems))
		r.watches = append(r.watches, watch{number, recipe.Watch, results[1].Interface().(func() []any)})
		return results[0].Elem()
	}
	fn := reflect.ValueOf(r.Funcs[v.Int])
	args := r.arguments(fn, 0, v.Elems)
	results := r.invoke(fn, args)
	if !succeeded(results) {
		panic(errSetup{})
	}
	if r.ClearArgs {
		r.wipe(Key{Kind: MakerArgument, Call: number}, args)
	}
	return results[0]
}

// succeeded reports whether a constructor gave a value, and neither an error nor false beside it.
func succeeded(results []reflect.Value) bool {
	switch first := results[0]; first.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Func:
		if first.IsNil() {
			return false
		}
	}
	if len(results) == 1 {
		return true
	}
	if results[1].Kind() == reflect.Bool {
		return results[1].Bool()
	}
	return results[1].IsNil()
}

func (r *run) fill(out reflect.Value, v Value) {
	t := out.Type()
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		out.SetBool(v.Int != 0)
	case out.CanInt():
		out.SetInt(v.Int + r.offset)
	case out.CanUint():
		out.SetUint(uint64(v.Int + r.offset))
	case out.CanFloat() && r.offset != 0:
		out.SetFloat(math.Float64frombits(uint64(v.Int)) + float64(r.offset))
	case out.CanFloat():
		out.SetFloat(math.Float64frombits(uint64(v.Int)))
	case out.CanComplex():
		out.SetComplex(complex(math.Float64frombits(uint64(v.Elems[0].Int)), math.Float64frombits(uint64(v.Elems[1].Int))))
	case kind == reflect.String:
		out.SetString(r.text(v))
	case kind == reflect.Pointer:
		out.Set(r.build(v.Elems[0], t.Elem()).Addr())
	case kind == reflect.Slice || kind == reflect.Array:
		r.fillSequence(out, v)
	case kind == reflect.Map:
		r.fillMap(out, v)
	case kind == reflect.Chan:
		ch := reflect.MakeChan(reflect.ChanOf(reflect.BothDir, t.Elem()), len(v.Elems))
		for _, elem := range v.Elems {
			ch.Send(r.build(elem, t.Elem()))
		}
		ch.Close()
		out.Set(ch)
	case kind == reflect.Func:
		defer r.unvaried()()
		out.Set(r.callback(t, v))
	}
}

func (r *run) fillSequence(out reflect.Value, v Value) {
	count := len(v.Elems)
	if count > 0 {
		count = max(count, v.Grown.Length)
	}
	if out.Kind() == reflect.Slice {
		var text string
		if v.Str != "" {
			text = r.text(v)
		}
		n, spare := max(count, len(text)), 0
		if r.Spare {
			spare = SpareLength
		}
		out.Set(reflect.MakeSlice(out.Type(), n, n+spare))
		if text != "" {
			copy(out.Bytes(), text)
		}
	}
	for i := range count {
		r.inRound(i/len(v.Elems), v.Grown, func() { out.Index(i).Set(r.build(v.Elems[i%len(v.Elems)], out.Type().Elem())) })
	}
}

func (r *run) fillMap(out reflect.Value, v Value) {
	t := out.Type()
	out.Set(reflect.MakeMap(t))
	for round := range v.Rounds() {
		r.inRound(round, v.Grown, func() {
			for i := 0; i < len(v.Elems); i += 2 {
				out.SetMapIndex(r.build(v.Elems[i], t.Key()), r.build(v.Elems[i+1], t.Elem()))
			}
		})
	}
}

// Rounds returns how often the entries of a map are put in.
func (v Value) Rounds() int {
	entries := max(len(v.Elems)/2, 1)
	return max((v.Grown.Length+entries-1)/entries, 1)
}

// callback makes a pure function of the arguments that v.Str marks with 'y':
// those that print the same in every process.
func (r *run) callback(t reflect.Type, v Value) reflect.Value {
	choices := make([][]reflect.Value, len(v.Elems))
	for i, choice := range v.Elems {
		for j, result := range choice.Elems {
			choices[i] = append(choices[i], r.build(result, t.Out(j)))
		}
	}
	turn, asked := -1, map[string]bool{}
	return reflect.MakeFunc(t, func(args []reflect.Value) []reflect.Value {
		var printable []any
		for i, arg := range args {
			if v.Str[i] == 'y' {
				printable = append(printable, arg.Interface())
			}
		}
		if v.Int == Comparing {
			order := cmp.Compare(len(fmt.Sprint(printable[0])), len(fmt.Sprint(printable[1])))
			if t.Out(0).Kind() == reflect.Bool {
				return []reflect.Value{reflect.ValueOf(order < 0).Convert(t.Out(0))}
			}
			return []reflect.Value{reflect.ValueOf(order).Convert(t.Out(0))}
		}
		key := fmt.Sprint(printable)
		r.callbackMu.Lock()
		defer r.callbackMu.Unlock()
		if v.Int == Producing {
			turn++
			return choices[turn%len(choices)]
		}
		if v.Int == Flaky && !asked[key] {
			asked[key] = true
			return failing(t)
		}
		if v.Int == Logged && len(r.callbacks) < mostCallbacks {
			r.callbacks = append(r.callbacks, key)
		}
		return choices[crc32.ChecksumIEEE([]byte(key))%uint32(len(choices))]
	})
}

// NotNow is the text of a Flaky callback's error.
const NotNow = "not now"

// failing returns the results of a function whose last is an error.
func failing(t reflect.Type) []reflect.Value {
	results := make([]reflect.Value, t.NumOut())
	for i := range results {
		results[i] = reflect.New(t.Out(i)).Elem()
	}
	results[len(results)-1].Set(reflect.ValueOf(errors.New(NotNow)))
	return results
}
