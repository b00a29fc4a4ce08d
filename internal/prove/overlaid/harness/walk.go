package harness

import (
	"errors"
	"fmt"
	"go/token"
	"hash/crc32"
	"math"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

const (
	deepest = 24
	// getterDepth is the depth that a getter's result uses up, as it may lead on for ever.
	getterDepth = 8
	// One observation looks at so many values; that of a large case, at more.
	mostValues, mostLargeValues = 300_000, 100_000_000
	mostLeaves                  = 50_000
	// longSlice is the length from which a slice's elements may not all get a leaf.
	longSlice = 2000
)

// sourceLine matches a place in a stack trace, which any edit moves.
var sourceLine = regexp.MustCompile(`\.go:\d+( \+0x[0-9a-f]+)?`)

// frame matches a function and its file in a stack trace, which may be quoted, as in a line of JSON.
var frame = regexp.MustCompile(`[\w./()*-]+(\n\t|\\n\\t)[^\s\\]+\.go(\n|\\n)?`)

// withoutOwnFrames takes the frames out of a trace of the call's own stack, since a change may add and rename functions.
func withoutOwnFrames(text string) string {
	if !strings.Contains(text, "/pitstop_") {
		return text
	}
	return frame.ReplaceAllString(text, "")
}

// A walker reduces a value to leaves: what a caller can learn of it, without
// addresses, capacities, the order of maps or private representation.
type walker struct {
	*Registry
	views   map[string]View
	roots   []string
	verbose bool
	lenient bool
	// unordered makes the sum that of a bag of leaves, and of the bytes in them.
	unordered bool
	most      int // values

	sum     uint64
	values  int
	above   []uintptr // the pointers being followed
	imports []string  // that the current expression needs
	leaves  []Leaf
}

func (r *run) walker(verbose bool) *walker {
	w := &walker{Registry: r.Registry, views: r.batch.Views, roots: r.batch.Roots, verbose: verbose, lenient: r.Lenient, unordered: r.Unordered, most: mostValues}
	if r.Large {
		w.most = mostLargeValues
	}
	return w
}

// unorderedLeaf stands for all of a value whose order is not compared.
func unorderedLeaf(v reflect.Value) Leaf {
	printed := []byte(fmt.Sprint(v.Interface()))
	slices.Sort(printed)
	expr := "func() string { b := []byte(fmt.Sprint(" + Root + ")); sort.Slice(b, func(i, j int) bool { return b[i] < b[j] }); return string(b) }()"
	return Leaf{Expr: expr, Text: string(printed), Imports: []string{"sort"}, IsString: true}
}

func (w *walker) mix(n uint64) {
	if w.unordered {
		n = (n + 1) * 0x9e3779b97f4a7c15
		w.sum += (n ^ n>>29) * 0xbf58476d1ce4e5b9
		return
	}
	w.sum = (w.sum ^ n + 1) * 0x9e3779b97f4a7c15
	w.sum ^= w.sum >> 29
}

// leaf records that format, with the expression for $, prints as value.
func (w *walker) leaf(format, expr string, value any) {
	switch value := value.(type) {
	case string:
		if strings.Contains(value, ".go:") {
			value = withoutOwnFrames(sourceLine.ReplaceAllString(value, ".go"))
		}
		for _, root := range w.roots {
			if len(root) > 1 {
				value = strings.ReplaceAll(value, root, "")
			}
		}
		for i := range len(value) {
			w.mix(uint64(value[i]))
		}
		w.mix(1 << 40)
	case int64:
		w.mix(uint64(value))
	case uint64:
		w.mix(value)
	case float64:
		if value != value {
			value = math.NaN()
		}
		w.mix(math.Float64bits(value))
	case bool:
		w.mix(2)
		if value {
			w.mix(3)
		}
	}
	if w.verbose && len(w.leaves) < mostLeaves {
		_, isString := value.(string)
		w.leaves = append(w.leaves, Leaf{strings.ReplaceAll(format, "$", expr), fmt.Sprint(value), slices.Clone(w.imports), isString})
	}
}

// sub extends an expression, when expressions are wanted.
func (w *walker) sub(expr, format string, arg any) string {
	if !w.verbose {
		return ""
	}
	return expr + fmt.Sprintf(format, arg)
}

func (w *walker) walk(v reflect.Value, expr string, depth int) {
	w.values++
	if depth > deepest || w.values > w.most || !v.IsValid() {
		return
	}
	t := v.Type()
	view, viewed := w.view(t)
	if viewed || t.Kind() == reflect.Struct {
		w.object(addressable(v), view, viewed, expr, depth)
		return
	}
	plain := func(conversion string) string {
		if t.PkgPath() == "" {
			return "$"
		}
		return conversion + "($)" // past its String method
	}
	switch kind := t.Kind(); {
	case kind == reflect.Bool:
		w.leaf(plain("bool"), expr, v.Bool())
	case v.CanInt():
		w.leaf(plain("int64"), expr, v.Int())
	case kind == reflect.Uintptr && runtime.FuncForPC(uintptr(v.Uint())) != nil:
		// A place in the code, which any edit moves.
	case v.CanUint():
		w.leaf(plain("uint64"), expr, v.Uint())
	case v.CanFloat():
		w.leaf("float64($)", expr, v.Float())
	case v.CanComplex():
		w.leaf("complex128($)", expr, fmt.Sprint(v.Complex()))
	case kind == reflect.String:
		w.leaf(plain("string"), expr, v.String())
	case kind == reflect.Array:
		w.elements(v, expr, depth)
	case w.lenient && (kind == reflect.Slice || kind == reflect.Map):
		w.follow(v, expr, depth)
	case kind != reflect.UnsafePointer:
		w.leaf("$ == nil", expr, v.IsNil())
		if !v.IsNil() {
			w.follow(v, expr, depth)
		}
	}
}

func (w *walker) view(t reflect.Type) (View, bool) {
	if t.PkgPath() == "" || t.Kind() == reflect.Interface {
		return View{}, false
	}
	view, ok := w.views[viewName(t)]
	return view, ok
}

func (w *walker) follow(v reflect.Value, expr string, depth int) {
	switch v.Kind() {
	case reflect.Slice:
		if v.Type().Elem() == reflect.TypeFor[byte]() {
			w.leaf("string($)", expr, string(v.Bytes()))
			return
		}
		w.leaf("len($)", expr, int64(v.Len()))
		w.elements(v, expr, depth)
	case reflect.Map:
		w.leaf("len($)", expr, int64(v.Len()))
		w.entries(v, expr, depth)
	case reflect.Interface:
		w.dynamic(v.Elem(), v.NumMethod() > 0 && token.IsExported(v.Type().Name()), expr, depth)
	case reflect.Pointer:
		if slices.Contains(w.above, v.Pointer()) && depth > 1 {
			return
		}
		if w.verbose && v.Elem().Kind() != reflect.Struct {
			expr = "(*" + expr + ")"
		}
		w.above = append(w.above, v.Pointer())
		w.walk(v.Elem(), expr, depth+1)
		w.above = w.above[:len(w.above)-1]
	}
}

func (w *walker) elements(v reflect.Value, expr string, depth int) {
	// A checksum stands for the elements that there will be no room for.
	if w.verbose && v.Len() > longSlice && isScalar(v.Type().Elem()) {
		sum := crc32.ChecksumIEEE([]byte(fmt.Sprint(v.Interface())))
		leaf := Leaf{Expr: "crc32.ChecksumIEEE([]byte(fmt.Sprint(" + expr + ")))", Text: fmt.Sprint(sum), Imports: append(slices.Clone(w.imports), "hash/crc32")}
		defer func() { w.leaves = append(w.leaves, leaf) }()
	}
	for i := range min(v.Len(), w.most) {
		w.walk(v.Index(i), w.sub(expr, "[%d]", i), depth+1)
	}
}

func isScalar(t reflect.Type) bool {
	return t.Kind() <= reflect.Complex128 || t.Kind() == reflect.String
}

// entries sums a map's entries in a way that their order cannot change.
func (w *walker) entries(v reflect.Value, expr string, depth int) {
	if v.Len() > w.most/10 {
		return
	}
	outer, spent, first := w.sum, w.values, len(w.leaves)
	share, total := (w.most-spent)/max(v.Len(), 1), uint64(0)
	for key, value := range v.Seq2() {
		verbose, start := w.verbose, w.most-share
		w.sum, w.values, w.verbose = 0, start, false
		w.walk(key, "", depth+1)
		w.verbose = verbose
		entry := ""
		if verbose {
			entry = fmt.Sprintf("%s[%s]", expr, w.unqualified(fmt.Sprintf("%#v", key)))
			w.leaves = append(w.leaves, Leaf{"func() bool { _, ok := " + entry + "; return ok }()", "true", slices.Clone(w.imports), false})
		}
		w.walk(value, entry, depth+1)
		total, spent = total+w.sum, spent+w.values-start
	}
	w.sum, w.values = outer, spent
	w.mix(total)
	// Sorting by the entry's key keeps each entry's own leaves in order.
	entryOf := func(l Leaf) string {
		_, rest, _ := strings.Cut(l.Expr, expr+"[")
		key, _, _ := strings.Cut(rest, "]")
		return key
	}
	slices.SortStableFunc(w.leaves[first:], func(a, b Leaf) int { return strings.Compare(entryOf(a), entryOf(b)) })
}

func (w *walker) fields(v reflect.Value, view View, viewed bool) (names []string, hasPrivate bool) {
	if viewed {
		return view.Fields, false
	}
	for i := range v.NumField() {
		if f := v.Type().Field(i); f.IsExported() || v.Type().PkgPath() == "" {
			names = append(names, f.Name)
		} else {
			hasPrivate = true
		}
	}
	return names, hasPrivate
}

func (w *walker) object(v reflect.Value, view View, viewed bool, expr string, depth int) {
	fields, hasPrivate := w.fields(v, view, viewed)
	for _, name := range fields {
		if name != "_" && !isSourceLine(v, name) {
			w.walk(exposed(fieldNamed(v, name)), w.sub(expr, ".%s", name), depth+1)
		}
	}
	getters := view.Getters
	if hasPrivate && v.Addr().Type().Implements(reflect.TypeFor[fmt.Stringer]()) {
		getters = []string{"String"}
	}
	for _, name := range getters {
		if depth+getterDepth <= deepest {
			w.safely(func() {
				w.walk(callGetter(v.Addr(), name), w.sub(expr, ".%s()", name), depth+getterDepth)
			})
		}
	}
}

// isSourceLine reports whether a field is the line of a place in Go source, as in a runtime.Frame.
func isSourceLine(object reflect.Value, field string) bool {
	if field != "Line" {
		return false
	}
	file, ok := object.Type().FieldByName("File")
	if !ok || len(file.Index) > 1 || file.Type.Kind() != reflect.String {
		return false
	}
	// A parser's own positions have such names too, but no function beside them.
	_, hasFunction := object.Type().FieldByName("Function")
	return hasFunction && strings.HasSuffix(object.Field(file.Index[0]).String(), ".go")
}

// safely runs what calls the user's methods, which may panic on a value that was made up.
func (w *walker) safely(f func()) {
	defer func(above int) {
		if recover() != nil {
			w.above = w.above[:above]
			w.mix(4)
		}
	}(len(w.above))
	f()
}

// dynamic walks what an interface holds. Which private type that is, is not
// behaviour, and behind a public interface neither are its fields.
func (w *walker) dynamic(v reflect.Value, public bool, expr string, depth int) {
	if err, ok := v.Interface().(error); ok {
		w.safely(func() { w.failure(err, expr, depth) })
		return
	}
	defer func(n int) { w.imports = w.imports[:n] }(len(w.imports))
	named := namedBehind(v.Type())
	if named.PkgPath() != "" && !token.IsExported(named.Name()) {
		_, viewed := w.view(named)
		opaque := !viewed && named.Kind() == reflect.Struct
		if public || opaque || named.PkgPath() != w.Package {
			if s, ok := v.Interface().(fmt.Stringer); ok {
				w.safely(func() { w.leaf("fmt.Sprint($)", expr, s.String()) })
			}
			return
		}
	} else {
		w.leaf(`fmt.Sprintf("%T", $)`, expr, v.Type().String())
	}
	w.walk(v, w.sub(expr, ".(%s)", w.spell(v.Type())), depth+1)
}

func (w *walker) failure(err error, expr string, depth int) {
	defer func(n int) { w.imports = w.imports[:n] }(len(w.imports))
	w.leaf("fmt.Sprint($)", expr, err.Error())
	base := len(w.imports)
	for i, known := range w.Errors {
		if known != nil && errors.Is(err, known) {
			name, path := w.ErrorNames[i][0], w.ErrorNames[i][1]
			w.imports = append(w.imports[:base], "errors", path)
			w.leaf("", "", int64(i))
			w.relabel("errors.Is("+expr+", "+name+")", "true")
			w.leaf("$ == "+name, expr, reflect.TypeOf(err).Comparable() && err == known)
		}
	}
	for link, n := err, 0; link != nil && n < deepest; link, n = errors.Unwrap(link), n+1 {
		if t := reflect.TypeOf(link); token.IsExported(namedBehind(t).Name()) {
			w.imports = append(w.imports[:base], "errors")
			name := w.spell(t)
			w.leaf("", "", t.String())
			w.relabel("errors.As("+expr+", new("+name+"))", "true")
			w.walk(reflect.ValueOf(link), "func() (e "+name+") { errors.As("+expr+", &e); return }()", depth+getterDepth)
		}
	}
}

// relabel rewrites the last leaf.
func (w *walker) relabel(expr, text string) {
	if n := len(w.leaves); n > 0 && n < mostLeaves {
		w.leaves[n-1].Expr, w.leaves[n-1].Text, w.leaves[n-1].IsString = expr, text, false
	}
}

func namedBehind(t reflect.Type) reflect.Type {
	for t.Name() == "" && slices.Contains([]reflect.Kind{reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map}, t.Kind()) {
		t = t.Elem()
	}
	return t
}

// spell writes a type as the package under test would, and notes the import that it needs.
func (w *walker) spell(t reflect.Type) string {
	if !w.verbose {
		return ""
	}
	w.imports = append(w.imports, namedBehind(t).PkgPath())
	return w.unqualified(t.String())
}

func (w *walker) unqualified(source string) string {
	if _, err := strconv.Unquote(source); err == nil {
		return source
	}
	return regexp.MustCompile(`\b`+w.Name+`\.`).ReplaceAllString(source, "")
}
