package player

import (
	"math"
	"reflect"
	"time"
)

// streamPrefix begins the names of the files behind open ones.
const streamPrefix = "pitstop-stream"

// errUnfit is panicked with where a value does not fit this side's types.
type errUnfit struct{}

// errNoSource is panicked with where the step that was to make a value has failed.
type errNoSource struct{}

// build returns the value that v describes, of the type of the recorded one. It
// changes nothing that the recorded one leads to, which a package variable may share.
func (p *play) build(recorded reflect.Value, v *Value) reflect.Value {
	if v.Source != nil {
		return p.resolve(*v.Source, recorded.Type())
	}
	if !v.Rebuild {
		return recorded
	}
	out := shallowCopy(recorded)
	switch v.Form {
	case Zero:
		out.SetZero()
	case Bool:
		out.SetBool(v.Number != 0)
	case Int:
		out.SetInt(p.varyNumber(v))
	case Uint:
		out.SetUint(uint64(p.varyNumber(v)))
	case Float:
		out.SetFloat(p.varyFloat(v))
	case Time:
		out.Set(reflect.ValueOf(time.Unix(0, p.varyNumber(v)).In(recorded.Interface().(time.Time).Location())))
	case Text:
		p.setText(out, v)
	case Stream:
		out.Set(reflect.ValueOf(p.stream(recorded.Interface(), p.varyText(v))))
	case List:
		p.setList(out, recorded, v)
	case Map:
		p.setMap(out, recorded, v)
	case Struct, Wrapper:
		for i := range v.Elems {
			p.setField(out, &v.Elems[i])
		}
	case Pointer:
		out.Set(shallowCopy(p.build(targetOf(recorded), &v.Elems[0])).Addr())
	case Interface:
		out.Set(p.build(heldBy(recorded, &v.Elems[0]), &v.Elems[0]))
	}
	return out
}

// resolve returns an earlier result or argument as a value of type t.
func (p *play) resolve(source Source, t reflect.Type) reflect.Value {
	v, ok := p.made[source]
	if !ok {
		panic(errNoSource{})
	}
	if v.Type().AssignableTo(t) {
		return v
	}
	if v.Kind() == reflect.Pointer && v.Elem().Type().AssignableTo(t) {
		return v.Elem()
	}
	panic(errUnfit{})
}

func targetOf(pointer reflect.Value) reflect.Value {
	if pointer.IsNil() {
		return reflect.Zero(pointer.Type().Elem())
	}
	return pointer.Elem()
}

// plainTypes are those that an empty interface may be given in place of what it held.
var plainTypes = map[Form]any{Bool: false, Int: 0, Float: 0.0, Text: ""}

// heldBy returns the value in an interface that v starts from.
func heldBy(recorded reflect.Value, v *Value) reflect.Value {
	if v.Source != nil {
		return recorded // any type that fits the interface will do
	}
	if v.From < 0 {
		return reflect.ValueOf(plainTypes[v.Form])
	}
	if recorded.IsNil() {
		panic(errUnfit{})
	}
	return recorded.Elem()
}

func (p *play) setText(out reflect.Value, v *Value) {
	text := p.unmarked(p.varyText(v))
	switch {
	case out.Kind() == reflect.String:
		out.SetString(text)
	case v.Nil:
		out.SetZero()
	default:
		// It has no spare capacity, as a caller's need not have.
		out.SetBytes(append(make([]byte, 0, len(text)), text...))
	}
}

func (p *play) setField(out reflect.Value, v *Value) {
	field := out.Field(v.From)
	if v.Name != "" {
		field = out.FieldByName(v.Name) // the change may have added others
	}
	field = exposed(field)
	field.Set(p.build(field, v))
}

func (p *play) setList(out, recorded reflect.Value, v *Value) {
	if v.Nil {
		out.SetZero()
		return
	}
	if out.Kind() == reflect.Slice {
		out.Set(reflect.MakeSlice(out.Type(), len(v.Elems), len(v.Elems)))
	}
	for i := range v.Elems {
		elem := reflect.Zero(out.Type().Elem())
		if from := v.Elems[i].From; from >= 0 {
			elem = recorded.Index(from)
		}
		out.Index(i).Set(p.build(elem, &v.Elems[i]))
	}
}

func (p *play) setMap(out, recorded reflect.Value, v *Value) {
	if v.Nil {
		out.SetZero()
		return
	}
	keys, _ := sortedKeys(recorded)
	out.Set(reflect.MakeMap(out.Type()))
	for _, entry := range v.Elems {
		key, value := reflect.Zero(out.Type().Key()), reflect.Zero(out.Type().Elem())
		if entry.From >= 0 {
			key, value = keys[entry.From], recorded.MapIndex(keys[entry.From])
		}
		if entry.Rebuild {
			key, value = p.build(key, &entry.Elems[0]), p.build(value, &entry.Elems[1])
		}
		out.SetMapIndex(key, value)
	}
}

// varyNumber gives each variant another number, above and below the recorded one in turn.
func (p *play) varyNumber(v *Value) int64 {
	if v.Span == 0 || p.Variant == 0 {
		return v.Number
	}
	n := int64(p.Variant-1) % (2 * v.Span)
	// Where the span reaches below 0, all variants lie above.
	if 0 <= v.Number && v.Number <= v.Span {
		return v.Number + 1 + n
	}
	if n%2 == 0 {
		return v.Number + 1 + n/2
	}
	return v.Number - 1 - n/2
}

func (p *play) varyFloat(v *Value) float64 {
	f := math.Float64frombits(uint64(v.Number))
	if v.Span == 0 {
		return f
	}
	return f * (1 + float64(int64(p.Variant)%(2*v.Span))/float64(16*v.Span))
}

// varyText counts in the characters at the spots. A letter stays a letter, and a digit a digit.
func (p *play) varyText(v *Value) string {
	if len(v.Spots) == 0 || p.Variant == 0 {
		return v.Text
	}
	text, n := []byte(v.Text), p.Variant
	for _, at := range v.Spots {
		first, count := Alphabet(text[at])
		text[at] = first + byte((int(text[at]-first)+n)%count)
		n /= count
	}
	return string(text)
}

// Alphabet returns the run of characters within which c may vary.
func Alphabet(c byte) (first byte, count int) {
	switch {
	case '0' <= c && c <= '9':
		return '0', 10
	case 'a' <= c && c <= 'f': // it may be a hexadecimal digit
		return 'a', 6
	case 'A' <= c && c <= 'F':
		return 'A', 6
	case 'g' <= c && c <= 'z':
		return 'g', 20
	case 'G' <= c && c <= 'Z':
		return 'G', 20
	case 0x80 <= c && c <= 0xbf: // the tail of a character in UTF-8
		return c &^ 7, 8
	case c < '\t':
		return 0, 9
	}
	return c, 1
}
