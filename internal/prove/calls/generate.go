package calls

import (
	"go/constant"
	"go/types"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
	"github.com/pitstop/pitstop/internal/prove/seeds"
)

const (
	// Below deepest, containers are empty; far below it everything is zero.
	deepest = 7
	// mostValues is about how many values one case may hold.
	mostValues = 3000
)

// A Generator makes cases for a plan's targets.
type Generator struct {
	*Plan
	// Tame keeps numbers small, for code that runs long on large ones.
	Tame bool
	// Banned holds the routines not to call.
	Banned map[*Routine]bool

	rng     *rand.Rand
	pool    *seeds.Pool
	targets []string // of HTTP requests
	// earlier holds the current case's values, which are worth meeting again: keys, duplicates, cache hits.
	earlier map[*shape][]harness.Value
	room    int
	// needs holds what each target has been seen to use of the world.
	needs map[*Target]*needs
	// pathTexts holds, by a value's names, the texts that it had and that turned up in a file's path.
	pathTexts map[string]map[string]bool
}

// NewGenerator returns a generator that draws from rng and pool.
func NewGenerator(p *Plan, rng *rand.Rand, pool *seeds.Pool) *Generator {
	return &Generator{Plan: p, Banned: map[*Routine]bool{}, rng: rng, pool: pool, needs: map[*Target]*needs{}, pathTexts: map[string]map[string]bool{}}
}

func pick[T any](rng *rand.Rand, list []T) T { return list[rng.IntN(len(list))] }

func (g *Generator) oneIn(n int) bool { return g.rng.IntN(n) == 0 }

// Case makes a new case.
func (g *Generator) Case(t *Target) harness.Case {
	g.earlier, g.room = map[*shape][]harness.Value{}, mostValues
	c := harness.Case{ReceiverType: -1, Drain: t.drain, Lenient: t.Shielded, Seed: g.rng.Uint64()}
	count := pick(g.rng, []int{1, 1, 1, 2, 2, 3})
	if t.receiver != nil {
		c.Receiver, c.ReceiverType = g.value(t.receiver, nil, 0), t.receiver.index
		c.Receiver.Then = nil
	}
	if len(t.all()) > 1 || t.receiver != nil {
		count = pick(g.rng, []int{1, 2, 3, 4, 6, 10, 24})
	}
	for i := range count {
		if i < count-1 && len(t.others) > 0 && g.oneIn(2) {
			c.Calls = g.appendCall(c.Calls, t.others, 0)
		} else {
			c.Calls = g.appendCall(c.Calls, t.Focus, 0)
		}
	}
	if g.oneIn(2) {
		c.Calls = g.appendCall(c.Calls, t.others, 0)
	}
	for _, r := range t.finish {
		c.Finish = g.appendCall(c.Finish, []*Routine{r}, 0)
	}
	g.setMemoryUse(t, &c)
	g.setWorld(t, &c)
	g.varySettings(&c, 3)
	return c
}

// setMemoryUse chooses how the caller treats its memory. The callers of private code are known, and are tried themselves.
func (g *Generator) setMemoryUse(t *Target, c *harness.Case) {
	if !t.Private && !c.Large {
		c.LeaveMemory()
		c.Spare, c.ClearArgs, c.ClearResults = g.oneIn(4), g.oneIn(6), g.oneIn(8)
		c.AppendToResults, c.RangeTwice = g.oneIn(8), g.oneIn(4)
		c.EditResults = !c.Clears() && g.oneIn(8)
	}
}

func (g *Generator) appendCall(calls []harness.Call, choices []*Routine, depth int) []harness.Call {
	if len(choices) == 0 {
		return calls
	}
	r := pick(g.rng, choices)
	if g.Banned[r] || isRead(r) {
		return calls
	}
	return append(calls, harness.Call{Func: r.index, Args: g.values(r.params, r.names, depth)})
}

func (g *Generator) values(shapes []*shape, names [][]string, depth int) []harness.Value {
	values := make([]harness.Value, len(shapes))
	for i, s := range shapes {
		values[i] = g.value(s, names[i], depth)
	}
	return values
}

func (g *Generator) value(s *shape, names []string, depth int) harness.Value {
	if text, ok := g.httpText(names); ok {
		return harness.Value{Form: harness.Plain, Str: text}
	}
	g.room--
	if depth > 3*deepest || !s.usable() {
		return harness.Value{}
	}
	if earlier := g.earlier[s]; len(earlier) > 0 && g.room > 0 && g.oneIn(5) {
		v := clone(pick(g.rng, earlier))
		g.room -= size(v) / 16
		if g.oneIn(3) {
			g.mutate(slot{&v, s, names, depth})
		}
		return v
	}
	v := g.fresh(s, names, depth)
	if len(s.methods) > 0 && depth < deepest/2 {
		for range g.rng.IntN(4) {
			v.Then = g.appendCall(v.Then, s.methods, depth+2)
		}
	}
	g.room -= len(v.Str) / 32
	g.earlier[s] = append(g.earlier[s], v)
	return v
}

func (g *Generator) fresh(s *shape, names []string, depth int) harness.Value {
	cramped := depth > deepest || g.room < 0
	needsMaker := !s.plain && len(s.options) == 0
	sometimes := func() bool { return !cramped && g.oneIn(2) }
	switch {
	case s.typ.String() == "error" && g.oneIn(3):
		return harness.Value{}
	case g.takesRecipe(s):
		d := pick(g.rng, s.recipes)
		v := harness.Value{Form: harness.FromRecipe, Int: int64(d.index)}
		for i, param := range d.params {
			own := d.names[i]
			if len(own) == 0 {
				own = names
			}
			v.Elems = append(v.Elems, g.value(param, own, depth+3))
		}
		return v
	case len(s.makers) > 0 && (needsMaker || sometimes()):
		r := pick(g.rng, s.makers)
		return harness.Value{Form: harness.Made, Int: int64(r.index), Elems: g.values(r.params, r.names, depth+1), Fields: g.fields(s, depth, 25)}
	case len(s.options) > 0:
		empty := s.typ.Underlying().(*types.Interface).Empty()
		if empty && (cramped || g.oneIn(20)) {
			return harness.Value{}
		}
		option := pick(g.rng, s.options)
		if empty && g.oneIn(2) {
			option = pick(g.rng, s.options[:min(6, len(s.options))])
		}
		return harness.Value{Form: harness.Typed, Int: int64(option.index), Elems: []harness.Value{g.value(option, names, depth+1)}}
	}
	return g.plain(s, names, depth, cramped)
}

// takesRecipe chooses between a shape's recipes and its options. The plain values of an empty interface matter most.
func (g *Generator) takesRecipe(s *shape) bool {
	switch {
	case len(s.recipes) == 0:
		return false
	case len(s.options) == 0:
		return true
	case s.recipes[0].is == anyValue:
		return g.oneIn(6)
	}
	return g.oneIn(2)
}

func (g *Generator) plain(s *shape, names []string, depth int, cramped bool) harness.Value {
	v := harness.Value{Form: harness.Plain}
	switch t := s.typ.Underlying().(type) {
	case *types.Basic:
		return g.basic(s, t, names)
	case *types.Pointer:
		if cramped || depth > 1 && g.oneIn(6) {
			return harness.Value{}
		}
		v.Elems = []harness.Value{g.value(s.elem, names, depth+1)}
	case *types.Struct:
		v.Fields = g.fields(s, depth, pick(g.rng, []int{100, 100, 70, 30}))
	case *types.Array:
		for range min(t.Len(), 256) {
			v.Elems = append(v.Elems, g.value(s.elem, names, depth+1))
		}
	case *types.Signature:
		return g.callback(s, t, names, depth)
	default:
		if _, isChan := t.(*types.Chan); !isChan && (cramped || g.oneIn(16)) {
			return harness.Value{}
		}
		if s.isBytes() {
			v.Str = g.pool.Text(names)
			break
		}
		for n := g.length(depth); n > 0 && g.room > 0; n-- {
			v.Elems = append(v.Elems, g.entry(s, names, depth)...)
		}
	}
	return v
}

// entry makes an element, or a key and its value.
func (g *Generator) entry(s *shape, names []string, depth int) []harness.Value {
	if s.key == nil {
		return []harness.Value{g.value(s.elem, names, depth+1)}
	}
	key := g.value(s.key, []string{seeds.Key}, depth+1)
	if key.Str != "" {
		names = []string{key.Str}
	}
	return []harness.Value{key, g.value(s.elem, names, depth+1)}
}

func (s *shape) isBytes() bool {
	slice, ok := s.typ.Underlying().(*types.Slice)
	return ok && types.Identical(slice.Elem(), types.Typ[types.Byte])
}

// length is mostly short. Sorts are stable by chance up to 12 elements, and batches begin later still.
func (g *Generator) length(depth int) int {
	switch {
	case depth <= 2 && g.oneIn(100):
		return min(g.pool.Size(), g.pool.Size())
	case depth <= 2 && g.oneIn(12):
		return 13 + g.rng.IntN(40)
	}
	return pick(g.rng, []int{0, 1, 1, 1, 2, 2, 3, 4, max(1, 8-2*depth)})
}

// fields fills the given percentage of a struct's fields.
func (g *Generator) fields(s *shape, depth, percent int) []harness.Field {
	var fields []harness.Field
	for _, f := range s.fields {
		if s.stubs != nil || g.rng.IntN(100) < percent && depth <= deepest {
			fields = append(fields, harness.Field{Name: f.name, Value: g.value(f.shape, []string{f.name}, depth+1)})
		}
	}
	return fields
}

// producer matches the names of callbacks, and of stubs' methods, that give another value each time.
var producer = regexp.MustCompile(`(?i)^(on)?(next|new|gen|make|alloc|rand)|(nonce|factory|generator|idfn|idfunc)$`)

// remote matches the names of those that fetch something, and so may fail once and then succeed.
var remote = regexp.MustCompile(`(?i)^(on)?(fetch|load|get|open|dial|connect|query|lookup|resolve|download|request|read[a-z])|(fetcher|loader|source)$`)

func (g *Generator) callback(s *shape, sig *types.Signature, names []string, depth int) harness.Value {
	v := harness.Value{Form: harness.Plain, Str: s.printable, Int: harness.Pure}
	if s.printable == "yy" && isComparison(sig) {
		v.Int = harness.Comparing
		return v
	}
	if s.logged {
		v.Int = harness.Logged
	}
	if s.printable == "" && !s.logged && slices.ContainsFunc(names, producer.MatchString) {
		v.Int = harness.Producing
	}
	mayFail := len(s.results) > 1 && s.results[len(s.results)-1].typ.String() == "error"
	if mayFail && slices.ContainsFunc(names, remote.MatchString) && g.oneIn(3) {
		v.Int = harness.Flaky
	}
	// Two arguments that cannot be told apart may be for a sort, which needs one answer throughout.
	choices := 1 + g.rng.IntN(4)
	if s.printable == "nn" || depth > deepest {
		choices = 1
	}
	for range choices {
		v.Elems = append(v.Elems, harness.Value{Elems: g.values(s.results, make([][]string, len(s.results)), depth+3)})
	}
	return v
}

func (g *Generator) basic(s *shape, t *types.Basic, names []string) harness.Value {
	v := harness.Value{Form: harness.Plain}
	var known constant.Value = constant.MakeUnknown()
	if len(s.constants) > 0 && !g.oneIn(4) {
		known = pick(g.rng, s.constants)
	}
	switch info := t.Info(); {
	case info&types.IsBoolean != 0:
		v.Int = int64(g.rng.IntN(2))
	case info&types.IsString != 0 && known.Kind() == constant.String:
		v.Str = constant.StringVal(known)
	case info&types.IsString != 0 && g.isPath(names) && !g.oneIn(5):
		v.Str = pick(g.rng, fileNames)
	case info&types.IsString != 0:
		v.Str = g.pool.Text(names)
	case info&types.IsFloat != 0:
		v.Int = int64(math.Float64bits(g.pool.Float()))
	case info&types.IsComplex != 0:
		v.Elems = []harness.Value{{Int: int64(math.Float64bits(g.pool.Float()))}, {Int: int64(math.Float64bits(g.pool.Float()))}}
	case known.Kind() == constant.Int:
		v.Int, _ = constant.Int64Val(known)
	case (t.Kind() == types.Uint8 || t.Kind() == types.Int32) && g.oneIn(2):
		v.Int = int64(g.pool.Rune())
	default:
		v.Int = g.pool.Int(names, !g.Tame)
		if g.Tame && info&types.IsUnsigned != 0 {
			v.Int = max(v.Int, -v.Int) % 300
		}
	}
	return v
}

// isComparison reports whether a function of two parameters is like a less or a cmp.
func isComparison(sig *types.Signature) bool {
	if sig.Results().Len() != 1 || !types.Identical(sig.Params().At(0).Type(), sig.Params().At(1).Type()) {
		return false
	}
	result := types.Unalias(sig.Results().At(0).Type()).String()
	return result == "bool" || result == "int"
}
