package testrun

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A Comparison holds passes over one package's tests, at least one of the new side.
type Comparison struct {
	Old, New []*Result
	// Edited is set if the sides' test files differ, so that their line numbers do not match.
	Edited bool
}

// A Regression is a way in which the first new pass is worse than every old one.
type Regression struct {
	Name string
	Test Test // as that pass has it; the zero value if it has not
	// Lost is set if the test ran before and now does not. Otherwise it fails in a way that it did not.
	Lost bool
	// Place is where it reports more than before, if it failed before too.
	Place string
	// Passes is how many of the new passes show it.
	Passes int

	fact fact
}

// A fact is something that a pass can show of a test, once or several times.
type fact struct {
	test string // its steady name
	// outcome is what it reached at least: a test that crashed has also run (Passed) and Failed.
	outcome Outcome
	place   string // where a failing test reported something
}

// A level is one part of a subtest's name, such as "b" at depth 2 of TestA/a/b.
type level struct {
	top   string
	depth int
	text  string
}

// A namer gives tests names that hold from pass to pass. It counts the passes that have each level.
type namer struct {
	seen   map[level]int
	passes int
	edited bool
}

func (c Comparison) namer() namer {
	n := namer{seen: map[level]int{}, passes: len(c.Old) + len(c.New), edited: c.Edited}
	for _, pass := range slices.Concat(c.Old, c.New) {
		levels := map[level]bool{}
		for name := range pass.Tests {
			for depth, text := range strings.Split(name, "/") {
				levels[level{TopLevel(name), depth, text}] = true
			}
		}
		for l := range levels {
			n.seen[l]++
		}
	}
	return n
}

// steady writes "*" for each level that some pass lacks, as when it holds a seed or a port.
// Subtests that then share a name are told apart by their number.
func (n namer) steady(name string) string {
	parts := strings.Split(name, "/")
	for depth := 1; depth < len(parts); depth++ {
		if n.seen[level{parts[0], depth, parts[depth]}] < n.passes {
			parts[depth] = "*"
		}
	}
	return strings.Join(parts, "/")
}

// facts returns what a pass shows, each with the test's real name once for each time.
func (n namer) facts(pass *Result) map[fact][]string {
	facts := map[fact][]string{}
	for _, name := range slices.Sorted(maps.Keys(pass.Tests)) {
		test, steady := pass.Tests[name], n.steady(name)
		for outcome := Passed; outcome <= test.Outcome; outcome++ {
			f := fact{test: steady, outcome: outcome}
			facts[f] = append(facts[f], name)
		}
		if !test.Bad() {
			continue
		}
		for place, times := range test.Places {
			// An edit moves the lines of a file.
			if n.edited || !strings.Contains(place, "_test.go:") {
				place, _, _ = strings.Cut(place, ":")
			}
			f := fact{steady, Failed, place}
			facts[f] = append(facts[f], slices.Repeat([]string{name}, times)...)
		}
	}
	delete(facts, fact{test: Outside, outcome: Passed}) // it is no test that could be lost
	return facts
}

// Regressions returns them in the order of their names, so a test comes before its subtests.
func (c Comparison) Regressions() []Regression {
	n := c.namer()
	var olds, news []map[fact][]string
	for _, pass := range c.Old {
		olds = append(olds, n.facts(pass))
	}
	for _, pass := range c.New {
		news = append(news, n.facts(pass))
	}
	// beyond reports whether a pass has more of a failure, or fewer runs, than every old one.
	beyond := func(pass map[fact][]string, f fact) bool {
		return !slices.ContainsFunc(olds, func(old map[fact][]string) bool {
			if f.outcome == Passed {
				return len(pass[f]) >= len(old[f])
			}
			return len(pass[f]) <= len(old[f])
		})
	}
	var found []Regression
	consider := func(f fact, name string) {
		if !beyond(news[0], f) {
			return
		}
		r := Regression{Name: name, Test: c.New[0].Tests[name], Lost: f.outcome == Passed, Place: f.place, fact: f}
		for _, pass := range news {
			if beyond(pass, f) {
				r.Passes++
			}
		}
		found = append(found, r)
	}
	for f, names := range news[0] {
		if f.outcome >= Failed {
			consider(f, names[0])
		}
	}
	if len(olds) > 0 {
		for f, names := range olds[0] {
			if f.outcome == Passed {
				consider(f, names[0])
			}
		}
	}
	slices.SortFunc(found, func(a, b Regression) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Place, b.Place), cmp.Compare(b.fact.outcome, a.fact.outcome))
	})
	return found
}

// Shows reports whether another pass, of either side, has a regression's failure at all.
func (c Comparison) Shows(pass *Result, r Regression) bool {
	return len(c.namer().facts(pass)[r.fact]) > 0
}

// SteadyName returns the part of the test's name that every pass has.
func (r Regression) SteadyName() string {
	name, _, _ := strings.Cut(r.fact.test, "/*")
	return name
}

// Within reports whether r is of a subtest of parent's test.
func (r Regression) Within(parent Regression) bool { return strings.HasPrefix(r.Name, parent.Name+"/") }
