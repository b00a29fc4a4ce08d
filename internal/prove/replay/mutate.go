package replay

import (
	"math/rand/v2"
	"slices"

	"github.com/pitstop/pitstop/internal/prove/replay/player"
	"github.com/pitstop/pitstop/internal/prove/seeds"
)

const (
	// mostDonors is how many values are kept of one type, or of one place.
	mostDonors = 2000
	// mostStressed is how many values on which private code differs become the likeliest.
	mostStressed = 12
)

// A mutator makes stories that are much like others.
type mutator struct {
	*recording
	rng  *rand.Rand
	pool *seeds.Pool
	// tame keeps numbers small enough to be counts, and small keeps lists and texts from growing to a threshold.
	tame, small bool
	// persists has it change again what was changed before. That is why the story was kept, so it bears on the change.
	persists bool

	// texts holds the strings that the tests pass, by callee, and under "" for all. numbers holds their numbers by type.
	texts   map[string][]string
	numbers map[int][]int64
	// fields holds the names that the changed functions, and those that call them, select.
	fields map[string]bool
	// plain holds the types that an empty interface may be given.
	plain map[player.Form]int
	// telling and tellingNumbers hold values on which private code differs.
	telling        []string
	tellingNumbers []int64

	// The story and the callee whose data is being mutated.
	current story
	callee  string
}

func newMutator(r *recording, rng *rand.Rand, pool *seeds.Pool) *mutator {
	m := &mutator{recording: r, rng: rng, pool: pool, texts: map[string][]string{}, numbers: map[int][]int64{}, plain: map[player.Form]int{}}
	for _, form := range plainForms {
		m.plain[form], r.types = len(r.types), append(r.types, plainTypes[form])
	}
	for _, call := range r.calls {
		if call != nil {
			m.learn(step{Step: call.Step, call: call})
		}
	}
	return m
}

func pick[T any](rng *rand.Rand, list []T) T { return list[rng.IntN(len(list))] }

func (m *mutator) oneIn(n int) bool { return m.rng.IntN(n) == 0 }

// favouring draws an index below n. While the mutator persists, it is one that was changed, if any was.
func (m *mutator) favouring(n int, wasChanged func(int) bool) int {
	first := m.rng.IntN(n)
	if !m.persists {
		return first
	}
	return firstFrom(n, first, wasChanged)
}

// firstFrom returns the next index below n that is wanted, going round from first, or else first.
func firstFrom(n, first int, wanted func(int) bool) int {
	for i := range n {
		if wanted((first + i) % n) {
			return (first + i) % n
		}
	}
	return first
}

// learn offers a step's data to the others.
func (m *mutator) learn(s step) {
	addText := func(text string) {
		if text == "" || len(text) > seeds.LongestLiteral {
			return
		}
		m.texts[""], m.texts[s.call.Callee] = sample(m.rng, m.texts[""], text), sample(m.rng, m.texts[s.call.Callee], text)
	}
	s.eachValue(func(v *player.Value) {
		switch v.Form {
		case player.Text, player.Stream:
			if !isTemporary(v.Text) {
				addText(v.Text)
			}
		case player.Int, player.Uint, player.Float, player.Time:
			m.numbers[v.Type] = sample(m.rng, m.numbers[v.Type], v.Number)
		}
	})
	for _, file := range s.Files {
		addText(file.Text)
	}
}

// sample adds an item to a list, in the place of another once that is full.
func sample[T any](rng *rand.Rand, list []T, item T) []T {
	if len(list) < mostDonors {
		return append(list, item)
	}
	list[rng.IntN(len(list))] = item
	return list
}

// eachValue calls f for the values in a step's arguments, and for the first few elements of each.
func (s step) eachValue(f func(*player.Value)) {
	const mostElements = 16
	var walk func(v *player.Value)
	walk = func(v *player.Value) {
		f(v)
		for i := range min(len(v.Elems), mostElements) {
			walk(&v.Elems[i])
		}
	}
	for i := range s.Args {
		walk(&s.Args[i])
	}
}

// mutate returns a story that is like s. Other is any story of the corpus.
func (m *mutator) mutate(s, other story) story {
	m.persists = m.oneIn(2)
	for range pick(m.rng, []int{1, 1, 1, 1, 2, 2, 3, 5}) {
		s = m.mutateOnce(s, other)
	}
	return s
}

func (m *mutator) mutateOnce(s, other story) story {
	hasRoom := len(s) < 2*longestStory
	switch roll := m.rng.IntN(100); {
	case roll < 5 && hasRoom:
		return m.repeat(s)
	case roll < 11 && hasRoom:
		return m.borrow(s)
	case roll < 13 && hasRoom:
		return slices.Concat(other, s) // one may leave a cache stale, or a pool dirty
	case roll < 18:
		from := m.rng.IntN(len(s))
		if shorter := s.without(from, from+1+m.rng.IntN(1+len(s)/2)); len(shorter) > 0 {
			return m.finished(shorter)
		}
	}
	// Many steps have no data of their own.
	for range 8 {
		i := m.favouring(len(s), func(i int) bool { return s[i].altered })
		if mutated, ok := m.mutateStep(s, s[i]); ok {
			s = slices.Clone(s)
			s[i] = mutated
			return s
		}
	}
	if hasRoom {
		return m.borrow(s)
	}
	return s
}

// repeat makes a step twice, mostly with other data.
func (m *mutator) repeat(s story) story {
	i := m.rng.IntN(len(s))
	if finishers.MatchString(s[i].call.Callee) {
		return s
	}
	again := s[i]
	if mutated, ok := m.mutateStep(s, again); ok && !m.oneIn(4) {
		again = mutated
	}
	again.altered = true
	return m.finished(slices.Insert(slices.Clone(s), i+m.rng.IntN(2), again))
}

// borrow gives one of a story's objects a call that another test makes on one of its type.
func (m *mutator) borrow(s story) story {
	objects := slices.DeleteFunc(s.objects(), func(v player.Value) bool { return len(m.takers[v.Type]) == 0 })
	if len(objects) == 0 {
		return s
	}
	object := pick(m.rng, objects)
	borrowed := on(pick(m.rng, m.takers[object.Type]), *object.Source)
	var makers []int
	for _, source := range sourcesOf(borrowed.Step)[1:] {
		if !slices.ContainsFunc(s, func(other step) bool { return other.ID == source.Step }) {
			makers = append(makers, source.Step)
		}
	}
	added := append(m.withMakers(makers...), borrowed)
	// It comes after the object is made, and before anything is finished.
	first := 1 + slices.IndexFunc(s, func(other step) bool { return other.ID == object.Source.Step })
	last := first
	for last < len(s) && !finishers.MatchString(s[last].call.Callee) {
		last++
	}
	if len(added) > longestStory {
		return s
	}
	return m.finished(slices.Insert(slices.Clone(s), first+m.rng.IntN(last-first+1), added...).without(0, 0))
}

// mutateStep changes one of a step's files, arguments or fields. It reports whether there was any to change.
func (m *mutator) mutateStep(s story, st step) (step, bool) {
	m.current, m.callee, st.altered = s, st.call.Callee, true
	if len(st.Files) > 0 && !m.oneIn(5) {
		if i := m.rng.IntN(len(st.Files)); !st.Files[i].IsDir {
			st.Files = slices.Clone(st.Files)
			st.Files[i].Text, st.Files[i].Write = m.text(st.Files[i].Text), true
			return st, true
		}
	}
	if len(st.Sets) > 0 && m.oneIn(4) {
		i := m.rng.IntN(len(st.Sets))
		if v, ok := m.value(st.Sets[i].Value); ok {
			st.Sets = slices.Clone(st.Sets)
			st.Sets[i].Value = v
			return st, true
		}
	}
	order := m.rng.Perm(len(st.Args))
	if len(order) > 1 {
		order = slices.Insert(order, 0, m.favouring(len(order), func(i int) bool { return st.Args[i].Rebuild }))
	}
	for _, i := range order {
		if v, ok := m.value(st.Args[i]); ok {
			st.Args = slices.Clone(st.Args)
			st.Args[i] = v
			return st, true
		}
	}
	return st, false
}

// stress makes a value one of the likeliest.
func (m *mutator) stress(v *player.Value) {
	const longest = 200
	if !v.Rebuild {
		return
	}
	if v.Form == player.Text && len(v.Text) < longest && len(m.telling) < mostStressed {
		m.telling = append(m.telling, v.Text)
	}
	if (v.Form == player.Int || v.Form == player.Uint) && len(m.tellingNumbers) < mostStressed {
		m.tellingNumbers = append(m.tellingNumbers, v.Number)
	}
}
