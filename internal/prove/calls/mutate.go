package calls

import (
	"go/types"
	"slices"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

// A slot is a value within a case, and what is known of its place.
type slot struct {
	*harness.Value
	shape *shape
	names []string
	depth int
}

// slots lists the values in a case, outer ones first.
func (p *Plan) slots(c *harness.Case) []slot {
	var found []slot
	var walk func(slot)
	args := func(values []harness.Value, shapes []*shape, names [][]string, depth int) {
		for i := range values {
			walk(slot{&values[i], shapes[i], names[i], depth})
		}
	}
	calls := func(calls []harness.Call, depth int) {
		for _, call := range calls {
			args(call.Args, p.Routine(call).params, p.Routine(call).names, depth)
			for i := range call.Files {
				walk(slot{&call.Files[i].Data, fileData, nil, depth})
			}
		}
	}
	walk = func(at slot) {
		found = append(found, at)
		s, depth := at.shape, at.depth+1
		switch at.Form {
		case harness.Made:
			args(at.Elems, p.routines[at.Int].params, p.routines[at.Int].names, depth)
		case harness.FromRecipe:
			args(at.Elems, p.recipes[at.Int].params, p.recipes[at.Int].names, depth)
		case harness.Typed:
			walk(slot{&at.Elems[0], p.types[at.Int], at.names, depth})
		case harness.Plain:
			for i := range at.Elems {
				switch {
				case s.key != nil && i%2 == 0:
					walk(slot{&at.Elems[i], s.key, nil, depth})
				case s.elem != nil:
					walk(slot{&at.Elems[i], s.elem, at.names, depth})
				default:
					args(at.Elems[i].Elems, s.results, make([][]string, len(s.results)), depth)
				}
			}
		}
		for i, f := range at.Fields {
			walk(slot{&at.Fields[i].Value, s.field(f.Name), []string{f.Name}, depth})
		}
		calls(at.Then, depth)
	}
	if c.ReceiverType >= 0 {
		walk(slot{&c.Receiver, p.types[c.ReceiverType], nil, 0})
	}
	calls(c.Calls, 0)
	return found
}

func (s *shape) field(name string) *shape {
	return s.fields[slices.IndexFunc(s.fields, func(f field) bool { return f.name == name })].shape
}

// isText reports whether the slot holds a string or bytes that may be anything.
func (at slot) isText() bool {
	if at.Form != harness.Plain || slices.Contains(at.names, httpMethod) {
		return false
	}
	return at.shape.isBytes() || at.is(types.IsString)
}

func (at slot) is(info types.BasicInfo) bool {
	basic, ok := at.shape.typ.Underlying().(*types.Basic)
	return ok && basic.Info()&info != 0
}

// stride is how many of Elems make one entry of a slice, a map or a channel, and 0 for other values.
func (at slot) stride() int {
	switch at.shape.typ.Underlying().(type) {
	case *types.Map:
		if at.Form == harness.Plain {
			return 2
		}
	case *types.Slice, *types.Chan:
		if at.Form == harness.Plain && !at.shape.isBytes() {
			return 1
		}
	}
	return 0
}

// Mutate returns a case that is much like c.
func (g *Generator) Mutate(t *Target, c harness.Case) harness.Case {
	c = cloneCase(c)
	for range pick(g.rng, []int{1, 1, 1, 2, 2, 4}) {
		slots := g.slots(&c)
		g.earlier, g.room = map[*shape][]harness.Value{}, mostValues-len(slots)
		for range min(len(slots), 12) {
			at := pick(g.rng, slots)
			g.earlier[at.shape] = append(g.earlier[at.shape], *at.Value)
		}
		if len(slots) == 0 || g.oneIn(6) {
			g.mutateCalls(t, &c)
			continue
		}
		at := pick(g.rng, slots)
		if len(at.Elems)+len(at.Fields) > 0 {
			at = pick(g.rng, slots) // favour the leaves
		}
		g.mutate(at)
	}
	if g.oneIn(3) {
		g.setMemoryUse(t, &c)
	}
	g.mutateWorld(t, &c)
	g.varySettings(&c, 8)
	return c
}

func (g *Generator) mutateCalls(t *Target, c *harness.Case) {
	const mostCalls = 40
	at := g.rng.IntN(len(c.Calls) + 1)
	removable := at < len(c.Calls) && len(c.Calls) > 1
	tooLarge := len(c.Calls) > mostCalls || g.room < 0
	switch {
	case removable && (tooLarge || g.oneIn(3)):
		c.Calls = slices.Delete(c.Calls, at, at+1)
	case len(c.Calls) > 0 && g.oneIn(2):
		c.Calls = slices.Insert(c.Calls, at, cloneCalls(c.Calls)[g.rng.IntN(len(c.Calls))])
	default:
		c.Calls = slices.Insert(c.Calls, at, g.appendCall(nil, slices.Concat(t.Focus, t.others), 0)...)
	}
}

func (g *Generator) mutate(at slot) {
	stride := at.stride()
	switch {
	case at.isText() && !g.oneIn(5):
		at.Str = g.pool.Mutate(at.Str)
	case at.is(types.IsInteger) && g.oneIn(2):
		at.Form, at.Int = harness.Plain, pick(g.rng, []int64{at.Int + 1, at.Int - 1, at.Int * 2, at.Int / 2, -at.Int})
	case stride > 0 && !g.oneIn(5):
		entries := len(at.Elems) / stride
		i := stride * g.rng.IntN(entries+1)
		switch {
		case i < len(at.Elems) && (g.room < 0 || g.oneIn(3)):
			at.Elems = slices.Delete(at.Elems, i, i+stride)
		case entries > 0 && g.oneIn(3):
			j := stride * g.rng.IntN(entries)
			at.Elems = slices.Insert(at.Elems, i, cloneValues(at.Elems[j:j+stride])...)
		default:
			at.Elems = slices.Insert(at.Elems, i, g.entry(at.shape, at.names, at.depth)...)
		}
	case at.Form != harness.Zero && len(at.shape.fields) > 0 && !g.oneIn(4):
		f := pick(g.rng, at.shape.fields)
		value := g.value(f.shape, []string{f.name}, at.depth+1)
		at.Fields = append(slices.DeleteFunc(at.Fields, func(set harness.Field) bool { return set.Name == f.name }), harness.Field{Name: f.name, Value: value})
	case at.Form == harness.FromRecipe && g.oneIn(2):
		if d := pick(g.rng, at.shape.recipes); slices.Equal(d.params, g.recipes[at.Int].params) {
			at.Int = int64(d.index)
		}
	default:
		*at.Value = g.value(at.shape, at.names, at.depth+1)
	}
}

// Learn offers the strings of a case that led somewhere new to later cases.
func (g *Generator) Learn(c harness.Case) {
	if slots := slices.DeleteFunc(g.slots(&c), func(at slot) bool { return !at.isText() }); len(slots) < 4 {
		for _, at := range slots {
			g.pool.Learn(at.Str)
		}
	}
}

// Texts returns the strings of a case that are too long to recur by chance, and are not the code's own keywords. It is never nil.
func (g *Generator) Texts(c harness.Case) []string {
	texts := []string{}
	for _, at := range g.slots(&c) {
		if at.isText() && len(at.Str) >= 4 && !g.pool.InCode(at.Str) {
			texts = append(texts, at.Str)
		}
	}
	return texts
}

// Stress makes the strings and numbers of a case the likeliest in later ones, and returns them.
func (g *Generator) Stress(c harness.Case) (texts []string, numbers []int64) {
	for _, at := range g.slots(&c) {
		if at.isText() {
			g.pool.Tell(at.Str)
			texts = append(texts, at.Str)
		} else if at.is(types.IsInteger) {
			g.pool.StressInt(at.Int)
			g.pool.Stress(string(rune(at.Int)))
			numbers = append(numbers, at.Int)
		}
	}
	return texts, numbers
}

func clone(v harness.Value) harness.Value {
	v.Elems, v.Then, v.Fields = cloneValues(v.Elems), cloneCalls(v.Then), slices.Clone(v.Fields)
	for i := range v.Fields {
		v.Fields[i].Value = clone(v.Fields[i].Value)
	}
	return v
}

func cloneValues(values []harness.Value) []harness.Value {
	values = slices.Clone(values)
	for i := range values {
		values[i] = clone(values[i])
	}
	return values
}

func cloneCalls(calls []harness.Call) []harness.Call {
	calls = slices.Clone(calls)
	for i := range calls {
		calls[i].Args, calls[i].Files = cloneValues(calls[i].Args), slices.Clone(calls[i].Files)
	}
	return calls
}

func cloneCase(c harness.Case) harness.Case {
	c.Receiver, c.Calls = clone(c.Receiver), cloneCalls(c.Calls)
	return c
}
