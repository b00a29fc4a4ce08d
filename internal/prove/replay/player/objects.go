package player

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/pitstop/pitstop/internal/workload/calls/tap"
)

const (
	// longestResult is the longest string or slice that is known again as a result.
	longestResult = 64 << 10
	// largestStruct is the size of the largest struct that is known again by its bytes.
	largestStruct = 512
)

// An identity tells a value that a test passes on from any other: a pointer by
// where it points, a struct with private state by its bytes.
type identity struct {
	test   string // the top-level one
	typ    reflect.Type
	at     unsafe.Pointer
	length int
	bytes  string
}

// An object is a value that a call made or was given, and that later calls may be given again.
type object struct {
	source Source
	// value keeps its memory from being used for another.
	value reflect.Value
	// sum is the digest of a slice, a map or a stream, which the test itself may change.
	sum uint64
	// fields holds the bytes of each exported field as the last call left them.
	fields map[string]string
}

func identityOf(test string, v reflect.Value) (identity, bool) {
	id := identity{test: test, typ: v.Type()}
	if v.IsZero() {
		return id, false
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Map, reflect.Chan:
		id.at = v.UnsafePointer()
	case reflect.Func:
		id.bytes = bytesOf(v) // the closure, where UnsafePointer has only its code
	case reflect.Slice:
		id.at, id.length = v.UnsafePointer(), v.Len()
		return id, 0 < id.length && id.length <= longestResult
	case reflect.String:
		id.at, id.length = unsafe.Pointer(unsafe.StringData(v.String())), v.Len()
		return id, 1 < id.length && id.length <= longestResult // all strings of one byte share their memory
	case reflect.Struct:
		if v.Type().Size() > largestStruct || !hasPrivateState(v) {
			return id, false
		}
		id.bytes = bytesOf(v)
	default:
		return id, false
	}
	return id, true
}

// bytesOf returns the memory of a value itself, without what it points to.
func bytesOf(v reflect.Value) string {
	v = addressable(v)
	return string(unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size()))
}

// contentSum digests what a test can change in a value other than through its fields.
func contentSum(v reflect.Value) uint64 {
	if text, ok := unread(v); ok {
		v = reflect.ValueOf(text)
	}
	switch v.Kind() {
	case reflect.Slice, reflect.Map, reflect.String:
		return tap.Visible([]reflect.Value{shallowCopy(v)}).Sum
	}
	return 0
}

// sourceOf returns the earlier result or argument that v is, or nil.
func (r *recorder) sourceOf(test string, v reflect.Value) *Source {
	o := r.objectOf(test, v)
	if o == nil || o.sum != contentSum(v) {
		return nil
	}
	return &o.source
}

func (r *recorder) objectOf(test string, v reflect.Value) *object {
	if id, ok := identityOf(test, v); ok {
		return r.objects[id]
	}
	return nil
}

// remember notes a value as a call has left it. One that is known keeps its source.
func (r *recorder) remember(test string, v reflect.Value, source Source) {
	id, ok := identityOf(test, v)
	if !ok {
		return
	}
	o := r.objects[id]
	if o == nil {
		o = &object{source: source, value: shallowCopy(v)}
		r.objects[id] = o
	}
	o.sum, o.fields = contentSum(v), exportedFields(v)
	// A method with a value receiver is given what the pointer leads to.
	if v.Kind() == reflect.Pointer && v.Elem().Kind() == reflect.Struct {
		r.remember(test, v.Elem(), o.source)
	}
}

// forget makes the next call that is given v its source, since the test has changed it.
func (r *recorder) forget(test string, v reflect.Value) {
	if id, ok := identityOf(test, v); ok {
		delete(r.objects, id)
	}
}

// exportedFields returns the bytes of the exported fields behind a pointer, and of theirs, by a path such as "Options.Strict".
func exportedFields(v reflect.Value) map[string]string {
	if v.Kind() != reflect.Pointer {
		return nil
	}
	found := map[string]string{}
	var add func(v reflect.Value, prefix string)
	add = func(v reflect.Value, prefix string) {
		v = reflect.Indirect(v)
		if v.Kind() != reflect.Struct || strings.Count(prefix, ".") > 1 {
			return
		}
		for i := range v.NumField() {
			field := v.Type().Field(i)
			if field.IsExported() && field.Type.Size() <= largestStruct {
				found[prefix+field.Name] = bytesOf(v.Field(i))
				add(v.Field(i), prefix+field.Name+".")
			}
		}
	}
	add(v, "")
	return found
}

// fieldsSetIn lists the exported fields of a known object that the test has set since its last call.
func (r *recorder) fieldsSetIn(test string, v reflect.Value) []string {
	o := r.objectOf(test, v)
	if o == nil {
		return nil
	}
	var set []string
	now := exportedFields(v)
	for _, path := range slices.Sorted(maps.Keys(now)) {
		parent, _, _ := strings.Cut(path, ".")
		if now[path] != o.fields[path] && !slices.Contains(set, parent) {
			set = append(set, path)
		}
	}
	return set
}

// fieldAt follows a path of exportedFields. It returns the zero Value where there is no such field.
func fieldAt(v reflect.Value, path string) reflect.Value {
	for name := range strings.SplitSeq(path, ".") {
		v = reflect.Indirect(v)
		if v.Kind() != reflect.Struct {
			return reflect.Value{}
		}
		v = v.FieldByName(name)
	}
	return v
}
