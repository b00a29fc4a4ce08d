package seeds

import (
	"math"
	"math/rand/v2"
	"regexp/syntax"
	"slices"
	"strings"
)

var (
	commonInts   = []int64{0, 1, -1, 9, 10, 11, 13, 16, 31, 32, 33, 63, 64, 65, 99, 100, 127, 128, 255, 256, 999, 1000, -10, -128}
	extremeInts  = []int64{math.MinInt64, math.MaxInt64, math.MinInt32, math.MaxInt32, math.MaxUint32, 1 << 16, 1 << 53, 1e6, 1e9, 1e18}
	commonFloats = []float64{0, math.Copysign(0, -1), 0.5, 0.1, 1.005, 2.5, -1.5, 1e-5, 1e-7, 1e6, 1e20, 1e21, 123456.789,
		math.MaxFloat64, math.SmallestNonzeroFloat64, math.Inf(1), math.Inf(-1), math.NaN()}
	// bufferSizes are where the standard library's buffers and most others fill up.
	bufferSizes = []int{32, 64, 128, 256, 512, 1024, 4096, 32 << 10, 64 << 10}
)

// A Pool draws values for one search.
type Pool struct {
	rng *rand.Rand
	// Each list of lists holds what only one side's code has, what either has, and what the tests have.
	texts    [][]string
	ints     [][]int64
	floats   []float64
	sources  []*Literals
	patterns [][]*syntax.Regexp
	sizes    []int
	learnt   set[string]
	// telling holds the texts on which private code differs.
	telling []string
}

// NewPool mixes the literals of the two sides and of the tests.
func NewPool(rng *rand.Rand, old, next, tests *Literals) *Pool {
	var novel, code Literals
	for _, side := range []*Literals{old, next} {
		code.texts.add(side.texts.list...)
		code.ints.add(side.ints.list...)
	}
	novel.texts.add(slices.DeleteFunc(slices.Clone(code.texts.list), func(s string) bool { return old.texts.has[s] && next.texts.has[s] })...)
	novel.ints.add(slices.DeleteFunc(slices.Clone(code.ints.list), func(n int64) bool { return old.ints.has[n] && next.ints.has[n] })...)
	p := &Pool{
		rng: rng, sources: []*Literals{old, next, tests},
		texts:    filled(novel.texts.list, code.texts.list, code.texts.list, tests.texts.list, tests.texts.list, []string{"", "a", "b", "ab", "0", "1"}),
		ints:     filled(novel.ints.list, code.ints.list, tests.ints.list, commonInts),
		floats:   slices.Concat(old.floats.list, next.floats.list, tests.floats.list, commonFloats),
		patterns: filled(novel.patterns(), code.patterns()),
		sizes:    slices.Clone(bufferSizes),
	}
	for _, n := range slices.Concat(novel.ints.list, novel.ints.list, novel.ints.list, code.ints.list) {
		if n > 4 && n <= 1<<20 {
			p.sizes = append(p.sizes, int(n))
		}
	}
	return p
}

func filled[T any](lists ...[]T) [][]T {
	return slices.DeleteFunc(lists, func(list []T) bool { return len(list) == 0 })
}

func pick[T any](rng *rand.Rand, list []T) T { return list[rng.IntN(len(list))] }

// Learn adds a string that led somewhere new.
func (p *Pool) Learn(text string) {
	if len(text) < 200 {
		p.learnt.add(text)
	}
}

// Stress makes a string one of the likeliest.
func (p *Pool) Stress(text string) { p.texts = append(p.texts, []string{text}) }

// Tell stresses a text on which private code differs. Its callers may pass it on as it is.
func (p *Pool) Tell(text string) {
	p.Stress(text)
	p.telling = append(p.telling, text)
}

// Telling now and then draws one of those.
func (p *Pool) Telling() (text string, ok bool) {
	if len(p.telling) == 0 || p.rng.IntN(5) > 0 {
		return "", false
	}
	return pick(p.rng, p.telling), true
}

// StressInt makes a number one of the likeliest.
func (p *Pool) StressInt(n int64) { p.ints = append(p.ints, []int64{n}) }

// InCode reports whether either side's code has a string as a literal.
func (p *Pool) InCode(text string) bool {
	return p.sources[0].texts.has[text] || p.sources[1].texts.has[text]
}

// Texts lists the literals of the code and of its tests.
func (p *Pool) Texts() []string {
	var all set[string]
	for _, source := range p.sources {
		all.add(source.texts.list...)
	}
	return all.list
}

// Int draws a number for something that goes by the given names. Unless wild is set, it is small enough to be a count.
func (p *Pool) Int(names []string, wild bool) int64 {
	n := int64(p.rng.IntN(9))
	switch roll := p.rng.IntN(20); {
	case roll < 4 && len(names) > 0:
		if known := pick(p.rng, p.sources).namedInts[strings.ToLower(pick(p.rng, names))]; len(known) > 0 {
			n = pick(p.rng, known)
		}
	case roll < 9:
	case roll < 10:
		n = -n
	case roll < 12:
		n = int64(p.rng.IntN(130))
	case roll < 17:
		n = pick(p.rng, pick(p.rng, p.ints)) + pick(p.rng, []int64{0, 0, 0, 1, -1})
	case roll < 18:
		n = pick(p.rng, extremeInts) + pick(p.rng, []int64{0, 0, 1, -1})
	case roll < 19:
		n = int64(math.Pow10(p.rng.IntN(19)))*int64(1+p.rng.IntN(2)) - int64(p.rng.IntN(2))
	default:
		n = int64(p.rng.Uint64()) >> p.rng.IntN(64)
	}
	if !wild && n > 300 {
		n %= 300
	}
	return n
}

// Float draws a floating-point number.
func (p *Pool) Float() float64 {
	switch p.rng.IntN(5) {
	case 0, 1:
		return pick(p.rng, p.floats)
	case 2:
		return float64(p.Int(nil, true))
	case 3:
		return float64(p.Int(nil, true)) / pick(p.rng, []float64{2, 8, 10, 100, 1000})
	}
	return p.rng.NormFloat64() * math.Pow10(p.rng.IntN(16)-6)
}

// Size draws a length at which a buffer may fill or a batch end.
func (p *Pool) Size() int { return pick(p.rng, p.sizes) + pick(p.rng, []int{-1, 0, 1, 1, 7}) }

// Rune draws a character.
func (p *Pool) Rune() rune {
	if text := []rune(p.word()); len(text) > 0 && p.rng.IntN(2) == 0 {
		return pick(p.rng, text)
	}
	return []rune(character(p.rng))[0]
}
