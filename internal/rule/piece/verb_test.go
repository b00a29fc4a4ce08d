package piece

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// A seenVerb records how fmt itself read a directive.
type seenVerb struct{ verb }

func (s *seenVerb) Format(state fmt.State, letter rune) {
	s.verb = verb{letter: byte(letter), plus: state.Flag('+'), sharp: state.Flag('#'), precision: -1}
	if s.width, _ = state.Width(); state.Flag('-') {
		s.width = -s.width
	}
	s.zeros = state.Flag('0') && s.width > 0
	if precision, ok := state.Precision(); ok {
		s.precision = precision
	}
}

func readsAsFmtDoes(t *testing.T, format string) {
	v, rest, ok := cutVerb(format)
	if !ok || v.starWidth || v.starPrecision || strings.IndexByte("Tpw", v.letter) >= 0 { // fmt calls no method for these
		return
	}
	var seen seenVerb
	if _ = fmt.Sprintf(strings.TrimSuffix(format, rest), &seen); seen.verb != v {
		t.Errorf("%q reads as %+v, and in fmt as %+v", format, v, seen.verb)
	}
}

func TestVerbsReadAsFmtDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		format := []byte{'%'}
		for range random.IntN(6) {
			format = append(format, "-+#0019. "[random.IntN(9)])
		}
		readsAsFmtDoes(t, string(format)+string("dfvsx"[random.IntN(5)]))
	}
}

func FuzzCutVerb(f *testing.F) {
	f.Add("%-+08.2f and more")
	f.Fuzz(readsAsFmtDoes)
}
