package tap

import (
	"fmt"
	"math"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"
)

// An Input is an argument, written as Go for a test file of the package under test.
type Input struct {
	// Source is an expression of the argument's type, or "nil". It is empty if there is none.
	// Another package's name stands there as ImportMark, its path, a space, the name and ImportMark.
	Source string
	// Changed is set if the call changes it.
	Changed bool
}

// ImportMark is in no Go source.
const ImportMark = "\x00"

// longestSource is the most that anybody would keep in a test file.
const longestSource = 128 << 10

// A literal writes one value. Once failed is set, its text is of no use.
type literal struct {
	failed bool
	left   int // bytes
	seen   map[visit]bool
}

// sourceOf returns "" for a value that cannot be written.
func sourceOf(v reflect.Value) string {
	l := &literal{left: longestSource, seen: map[visit]bool{}}
	source := l.value(v, true)
	if l.failed {
		return ""
	}
	return source
}

func (l *literal) fail() string {
	l.failed = true
	return ""
}

func imported(pkg string) string { return ImportMark + pkg + " " + path.Base(pkg) + ImportMark + "." }

func (l *literal) typeText(t reflect.Type) string {
	switch pkg := t.PkgPath(); {
	case t.Name() == "":
		return l.unnamedType(t)
	case pkg == "":
		return strings.Replace(t.Name(), "uint8", "byte", 1)
	case strings.Contains(t.Name(), "["): // its type arguments have whole import paths
		return l.fail()
	case pkg == own.packages[0] && IsOwn(t):
		return t.Name()
	case strings.TrimSuffix(pkg, "_test") == own.packages[0]:
		return l.fail() // a test's type may be local to a function
	case t.Name()[0] < 'A' || t.Name()[0] > 'Z':
		return l.fail()
	case strings.Contains("/"+pkg+"/", "/internal/") && !IsOwn(t):
		return l.fail()
	}
	name, _, _ := strings.Cut(t.String(), ".")
	return ImportMark + t.PkgPath() + " " + name + ImportMark + "." + t.Name()
}

func (l *literal) unnamedType(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return "*" + l.typeText(t.Elem())
	case reflect.Slice:
		return "[]" + l.typeText(t.Elem())
	case reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), l.typeText(t.Elem()))
	case reflect.Map:
		return "map[" + l.typeText(t.Key()) + "]" + l.typeText(t.Elem())
	}
	if text := t.String(); text == "interface {}" || text == "struct {}" {
		return strings.ReplaceAll(text, " ", "")
	}
	return l.fail()
}

// value writes v. typed is set where nothing around it gives its type.
func (l *literal) value(v reflect.Value, typed bool) string {
	l.left -= 4
	if l.failed || l.left < 0 {
		return l.fail()
	}
	if source := l.standard(v); source != "" {
		return source
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Map, reflect.Interface, reflect.Func, reflect.Chan:
		if v.IsNil() {
			return "nil"
		}
	}
	switch t := v.Type(); t.Kind() {
	case reflect.Interface:
		if source := l.value(v.Elem(), true); source != "nil" {
			return source
		}
		return "(" + l.typeText(v.Elem().Type()) + ")(nil)"
	case reflect.Pointer:
		return l.pointer(v)
	case reflect.Struct:
		return l.composite(t, l.fields(v))
	case reflect.Slice, reflect.Array:
		return l.list(v)
	case reflect.Map:
		var entries []string
		for _, e := range entriesOf(v) {
			entries = append(entries, l.element(e.key)+": "+l.element(e.value))
		}
		slices.Sort(entries)
		return l.composite(t, entries)
	}
	source := l.constant(v)
	if typed && !slices.Contains([]string{"string", "int", "bool"}, v.Type().String()) {
		return l.typeText(v.Type()) + "(" + source + ")"
	}
	return source
}

func (l *literal) constant(v reflect.Value) string {
	switch {
	case v.Kind() == reflect.String:
		return l.quote(v.String())
	case v.Kind() == reflect.Bool:
		return strconv.FormatBool(v.Bool())
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat() && !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0):
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())
	}
	return l.fail()
}

func (l *literal) quote(s string) string {
	l.left -= len(s)
	if l.left < 0 {
		return l.fail()
	}
	if strings.Count(s, "\n") > 1 && strconv.CanBackquote(strings.ReplaceAll(s, "\n", "")) {
		return "`" + s + "`"
	}
	return strconv.Quote(s)
}

func (l *literal) pointer(v reflect.Value) string {
	key := visit{v.UnsafePointer(), v.Type()}
	// A literal has neither cycles nor two pointers to one thing.
	if l.seen[key] || v.Elem().Kind() != reflect.Struct || kept[fullName(v.Type().Elem())].keep {
		return l.fail()
	}
	l.seen[key] = v.Type().Elem().Size() > 0
	return "&" + l.composite(v.Type().Elem(), l.fields(v.Elem()))
}

func (l *literal) fields(v reflect.Value) []string {
	var fields []string
	for i := range v.NumField() {
		field := v.Type().Field(i)
		isLock := field.Type.Kind() == reflect.Struct && kindOfStruct(field.Type) == syncState
		switch {
		case v.Field(i).IsZero() || isLock:
		case !field.IsExported() && field.PkgPath != own.packages[0]:
			l.fail()
		default:
			fields = append(fields, field.Name+": "+l.value(v.Field(i), false))
		}
	}
	return fields
}

func (l *literal) list(v reflect.Value) string {
	if v.Kind() == reflect.Slice && v.Type().Elem() == reflect.TypeFor[byte]() {
		return l.typeText(v.Type()) + "(" + l.quote(string(v.Bytes())) + ")"
	}
	var elements []string
	for i := 0; i < v.Len() && !l.failed; i++ {
		elements = append(elements, l.element(v.Index(i)))
	}
	return l.composite(v.Type(), elements)
}

// element leaves out the type of a struct, as gofmt -s would.
func (l *literal) element(v reflect.Value) string {
	source := l.value(v, false)
	if v.Kind() == reflect.Struct && strings.HasSuffix(source, "}") {
		return strings.TrimPrefix(source, l.typeText(v.Type()))
	}
	return source
}

func (l *literal) composite(t reflect.Type, parts []string) string {
	const shortLine, shortPart = 80, 12
	oneLine := strings.Join(parts, ", ")
	if len(oneLine) <= shortLine {
		return l.typeText(t) + "{" + oneLine + "}"
	}
	perLine := 1
	if len(oneLine) < shortPart*len(parts) {
		perLine = shortLine / shortPart
	}
	var lines strings.Builder
	for line := range slices.Chunk(parts, perLine) {
		lines.WriteString(strings.Join(line, ", ") + ",\n")
	}
	return l.typeText(t) + "{\n" + lines.String() + "}"
}

// standard writes the values of the standard library that only a constructor can make; "" for any other.
func (l *literal) standard(v reflect.Value) string {
	t := v.Type()
	if t.Kind() == reflect.Interface && fullName(t) == "context.Context" {
		return imported("context") + "Background()"
	}
	if t.Kind() == reflect.Struct && kindOfStruct(t) == timeStruct && v.CanAddr() {
		moment := reflect.NewAt(t, v.Addr().UnsafePointer()).Interface().(interface {
			Unix() int64
			Nanosecond() int
		})
		return fmt.Sprintf("%sUnix(%d, %d).UTC()", imported("time"), moment.Unix(), moment.Nanosecond())
	}
	if t.Kind() != reflect.Pointer || v.IsNil() {
		return ""
	}
	switch s := v.Elem(); fullName(t.Elem()) {
	case "strings.Reader":
		return imported("strings") + "NewReader(" + l.quote(unread(s, "s", "i")) + ")"
	case "bytes.Reader":
		return imported("bytes") + "NewReader([]byte(" + l.quote(unread(s, "s", "i")) + "))"
	case "bytes.Buffer":
		return imported("bytes") + "NewBufferString(" + l.quote(unread(s, "buf", "off")) + ")"
	case "regexp.Regexp":
		return imported("regexp") + "MustCompile(" + l.quote(s.FieldByName("expr").String()) + ")"
	case "net/http/httptest.ResponseRecorder":
		return imported("net/http/httptest") + "NewRecorder()"
	case "net/http.Request":
		// Headers and a body would need statements.
		isBare := s.FieldByName("ContentLength").IsZero() && s.FieldByName("Header").Len() == 0
		target := s.FieldByName("RequestURI").String()
		if isBare && target != "" {
			return fmt.Sprintf("%sNewRequest(%q, %q, nil)", imported("net/http/httptest"), s.FieldByName("Method").String(), target)
		}
	}
	return ""
}

// unread returns what is left of a reader's data, given the names of its two fields.
func unread(reader reflect.Value, data, offset string) string {
	field := reader.FieldByName(data)
	all := unsafe.String((*byte)(field.UnsafePointer()), field.Len())
	return all[min(int(reader.FieldByName(offset).Int()), len(all)):]
}
