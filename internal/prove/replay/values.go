package replay

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/prove/replay/player"
)

const (
	// longestList bounds what a mutation grows.
	longestList = 120_000
	// A small mutation leaves a list or a text at most so much longer.
	smallList, smallText = 300, 5000
)

var (
	plainForms = []player.Form{player.Bool, player.Int, player.Float, player.Text}
	plainTypes = map[player.Form]player.Type{
		player.Bool: {Name: "bool"}, player.Int: {Name: "int", Bits: 64}, player.Float: {Name: "float64", Bits: 64}, player.Text: {Name: "string"},
	}
)

func isTemporary(text string) bool { return strings.HasPrefix(text, player.TempMark) }

// value returns v with one part changed. It reports whether v has any plain data.
func (m *mutator) value(v player.Value) (player.Value, bool) {
	// What an earlier call makes is mostly changed through that call.
	if v.Source != nil && m.oneIn(2) {
		return v, false
	}
	t, ok := m.types[v.Type], true
	switch v.Form {
	case player.Bool:
		v.Number ^= 1
	case player.Int, player.Uint:
		v.Number = truncated(m.integer(v), v.Form, t.Bits)
	case player.Float:
		v.Number = m.float(v)
	case player.Time:
		unit := pick(m.rng, []time.Duration{1, time.Millisecond, time.Second, time.Minute, time.Hour, 24 * time.Hour, 365 * 24 * time.Hour})
		v.Number += int64(unit) * (m.pool.Int(nil, false) % 100) * pick(m.rng, []int64{1, -1})
	case player.Text, player.Stream:
		ok = !isTemporary(v.Text)
		v.Text = m.text(v.Text)
		v.Nil = t.IsBytes && v.Text == "" && m.oneIn(2)
	case player.List, player.Map:
		v, ok = m.collection(v)
	case player.Zero, player.Interface:
		v, ok = m.boxed(v)
	default:
		v, ok = m.part(v)
	}
	v.Source, v.Rebuild = nil, true
	return v, ok
}

// part mutates one of v's elements.
func (m *mutator) part(v player.Value) (player.Value, bool) {
	const tries = 6
	if len(v.Elems) == 0 {
		return v, false
	}
	first := m.favouring(len(v.Elems), func(i int) bool { return v.Elems[i].Rebuild })
	// A request, or a set of options, has dozens of fields that the change never looks at.
	if v.Form == player.Struct && !m.oneIn(3) {
		first = firstFrom(len(v.Elems), first, func(i int) bool { return m.fields[v.Elems[i].Name] })
	}
	for i, n := first, 0; n < min(tries, len(v.Elems)); i, n = (i+1)%len(v.Elems), n+1 {
		if elem, ok := m.value(v.Elems[i]); ok {
			v.Elems = slices.Clone(v.Elems)
			v.Elems[i] = elem
			return v, true
		}
	}
	return v, false
}

// boxed mutates what an interface holds. One that has no methods now and then gets a value of another type.
func (m *mutator) boxed(v player.Value) (player.Value, bool) {
	holdsOther := v.Form == player.Interface && !slices.Contains(plainForms, v.Elems[0].Form)
	if !m.types[v.Type].IsAny || holdsOther {
		return m.part(v)
	}
	if v.Form == player.Interface && !m.oneIn(6) {
		return m.part(v)
	}
	form := pick(m.rng, plainForms)
	held, _ := m.value(player.Value{Form: form, Type: m.plain[form], From: -1})
	v.Form, v.Elems = player.Interface, []player.Value{held}
	if m.oneIn(5) {
		v.Form, v.Elems = player.Zero, nil
	}
	return v, true
}

func truncated(n int64, form player.Form, bits int) int64 {
	if form == player.Uint {
		return int64(uint64(n) << (64 - bits) >> (64 - bits))
	}
	return n << (64 - bits) >> (64 - bits)
}

func (m *mutator) integer(v player.Value) int64 {
	if len(m.tellingNumbers) > 0 && m.oneIn(4) {
		return pick(m.rng, m.tellingNumbers)
	}
	known := m.numbers[v.Type]
	// A declared type is often an enumeration.
	odds := 12
	if m.types[v.Type].Named {
		odds = 2
	}
	if len(known) > 0 && m.oneIn(odds) {
		return pick(m.rng, known)
	}
	switch roll := m.rng.IntN(20); {
	case roll < 4:
		return v.Number + pick(m.rng, []int64{1, -1})
	case roll < 6:
		return v.Number + int64(m.rng.IntN(33)) - 16
	case roll < 7:
		return -v.Number
	case roll < 8:
		return v.Number / pick(m.rng, []int64{2, 10})
	case roll < 9 && !m.tame:
		return v.Number * pick(m.rng, []int64{2, 10, 1000, 1024})
	case roll < 10 && !m.tame:
		return v.Number ^ 1<<m.rng.IntN(m.types[v.Type].Bits)
	case roll < 13:
		return m.related() + pick(m.rng, []int64{0, 0, 1, -1})
	}
	return m.pool.Int(nil, !m.tame)
}

// related returns another number of the story, or a length in it, since code compares those with each other.
func (m *mutator) related() int64 {
	numbers := []int64{0}
	pick(m.rng, m.current).eachValue(func(v *player.Value) {
		switch v.Form {
		case player.Int, player.Uint:
			numbers = append(numbers, v.Number)
		case player.Text, player.Stream:
			numbers = append(numbers, int64(len(v.Text)))
		case player.List, player.Map:
			numbers = append(numbers, int64(len(v.Elems)))
		}
	})
	return pick(m.rng, numbers)
}

func (m *mutator) float(v player.Value) int64 {
	f := math.Float64frombits(uint64(v.Number))
	switch roll := m.rng.IntN(10); {
	case roll < 1:
		f = -f
	case roll < 2:
		f = math.Nextafter(f, pick(m.rng, []float64{math.Inf(1), math.Inf(-1)}))
	case roll < 4:
		f *= pick(m.rng, []float64{0.001, 0.1, 0.5, 2, 10, 1000})
	case roll < 5:
		f = math.Round(f) + pick(m.rng, []float64{0, 0.5, 1, -1})
	default:
		f = m.pool.Float()
	}
	if m.types[v.Type].Bits == 32 {
		f = float64(float32(f))
	}
	return int64(math.Float64bits(f))
}

// collection mutates an element of a list or a map, or which elements it has.
func (m *mutator) collection(v player.Value) (player.Value, bool) {
	if v.IsArray {
		return m.part(v)
	}
	if len(v.Elems) > 0 && !m.oneIn(3) {
		if changed, ok := m.part(v); ok {
			return changed, true
		}
	}
	if len(v.Elems) == 0 && v.Blank == nil {
		return v, false
	}
	if v.Blank == nil {
		v.Blank = &v.Elems[0] // so that it can grow again once it is empty
	}
	n, elems := len(v.Elems), slices.Clone(v.Elems)
	switch roll := m.rng.IntN(20); {
	case roll < 1:
		elems = nil
	case n == 0 || roll < 8:
		elems = slices.Insert(elems, m.rng.IntN(n+1), m.another(v))
	case roll < 12:
		from := m.rng.IntN(n)
		elems = slices.Delete(elems, from, from+1+m.rng.IntN(n-from)*m.rng.IntN(2))
	case roll < 14:
		elems = elems[:1+m.rng.IntN(min(n, 4))]
	case roll < 16:
		i, j := m.rng.IntN(n), m.rng.IntN(n)
		elems[i], elems[j] = elems[j], elems[i]
	case roll < 17:
		slices.Reverse(elems)
	default:
		elems = m.resized(v)
	}
	v.Elems, v.Nil = elems, len(elems) == 0 && m.oneIn(2)
	return v, true
}

// another returns an element that is like one of v's.
func (m *mutator) another(v player.Value) player.Value {
	elem := *v.Blank
	if len(v.Elems) > 0 {
		elem = pick(m.rng, v.Elems)
	}
	// An entry is new only with a new key.
	if v.Form == player.Map {
		key, _ := m.value(elem.Elems[0])
		elem.Elems, elem.Rebuild = []player.Value{key, elem.Elems[1]}, true
	}
	if mutated, ok := m.value(elem); ok && !m.oneIn(3) {
		return mutated
	}
	return elem
}

// resized returns about as many elements as some threshold in the code.
func (m *mutator) resized(v player.Value) []player.Value {
	size := m.pool.Size()
	if size*max(1, weightOf(&v.Elems[0])) > longestList || m.small && size > smallList {
		size = 1 + m.rng.IntN(40)
	}
	defer func(small bool) { m.small = small }(m.small)
	m.small = true
	elems := slices.Clone(v.Elems[:min(size, len(v.Elems))])
	scatter := m.oneIn(2)
	for len(elems) < size {
		elem := m.another(v)
		if scatter && (elem.Form == player.Int || elem.Form == player.Uint) {
			elem.Number, elem.Rebuild = truncated(int64(m.rng.Uint64()), elem.Form, m.types[elem.Type].Bits), true
		}
		elems = append(elems, elem)
	}
	return elems
}

// weightOf is about how many values v has, where 64 bytes of text count as one.
func weightOf(v *player.Value) int {
	weight := 1 + len(v.Text)/64
	for i := range v.Elems {
		weight += weightOf(&v.Elems[i])
	}
	return weight
}
