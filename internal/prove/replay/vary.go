package replay

import (
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/replay/player"
)

const (
	// manyVariants is as many as any loop needs.
	manyVariants = 1 << 22
	// wideSpan is how far a number may move where only memory is looked at.
	wideSpan = 1 << 20
)

var (
	// patternName matches the parameters and fields that say how to treat the data, and that repeat in real use.
	patternName = regexp.MustCompile(`(?i)^(re|rx|expr|expression|glob|sep|lang|zone|tz|tag|tmpl|tpl|method)$|pattern|regex|format|layout|template|schema|locale|selector`)
	// patternText matches what looks like a regexp, a format or a template.
	patternText = regexp.MustCompile(`^\^|\\[dwsb.]|[\])][*+?{]|\.[*+]|%[-+#0-9.]*[sdvqfx]|\{\{`)
)

// A knob is a place in a story's data that can differ from call to call.
type knob struct {
	step, arg int
	// isPattern is set if it says how to treat the data.
	isPattern bool
}

// knobs lists the arguments of one step that can vary.
func (h *host) knobs(r *recording, s story, i int) []knob {
	var params *types.Tuple
	if d := h.Graphs[oldSide].Decls[h.keyOf(s[i].call)]; d != nil {
		if fn, ok := d.Obj.(*types.Func); ok {
			params = fn.Signature().Params()
		}
	}
	var found []knob
	for n, arg := range s[i].Args {
		if _, count := (varier{recording: r}).value(arg); count <= 1 {
			continue
		}
		k := knob{step: i, arg: n}
		// A receiver is the first argument, and no parameter.
		if param := n - (len(s[i].Args) - params.Len()); param >= 0 && params.Len() > 0 {
			k.isPattern = patternName.MatchString(params.At(param).Name())
		}
		if text := unboxed(arg).Text; len(text) < 200 && patternText.MatchString(text) {
			k.isPattern = true
		}
		// A short name beside a record says what to do with it, as in Render("receipt", order).
		if isName(unboxed(arg)) && slices.ContainsFunc(s[i].Args, isRecord) {
			k.isPattern = true
		}
		found = append(found, k)
	}
	// A cache by pattern is honest where there is other data. Where the pattern is all there is, it is the input.
	data := slices.DeleteFunc(slices.Clone(found), func(k knob) bool { return k.isPattern })
	// A test's call of a private function says nothing of how many patterns its real callers have.
	isIncidental := isPrivate(s[i].call) && !isBenchmark(s[i].call)
	if len(data) > 0 || isIncidental {
		return data
	}
	return found
}

func isName(v player.Value) bool { return v.Form == player.Text && len(v.Text) < 32 }

func isRecord(v player.Value) bool { return player.SourceOf(&v) == nil && weightOf(&v) > 4 }

// A varier marks the parts of values that vary.
type varier struct {
	*recording
	// at says where in a text the characters vary, from 0 to 1. most is how many do.
	at   float64
	most int
	// isWide lets numbers move far. only, if it is set, has a struct vary in one field, by its turn.
	isWide bool
	only   *int
	// noNumbers leaves them as they are.
	noNumbers bool
	knobs     []knob
}

// varied returns s with the knobs marked, and how many different calls that gives.
func (v varier) varied(s story) (story, int) {
	s, variants := slices.Clone(s), 0
	for _, k := range v.knobs {
		arg, count := v.value(s[k.step].Args[k.arg])
		s[k.step].Args = slices.Clone(s[k.step].Args)
		s[k.step].Args[k.arg], variants = arg, max(variants, count)
	}
	return s, variants
}

// value marks all that can vary in a value, so that a cache of its parts misses too. It returns the number of variants.
func (v varier) value(in player.Value) (out player.Value, variants int) {
	if in.Source != nil {
		return in, 0
	}
	out = in
	switch t := v.types[in.Type]; in.Form {
	case player.Text, player.Stream:
		out.Spots, variants = v.spots(in.Text)
	case player.Int, player.Uint:
		// A declared type is often an enumeration, whose few values do repeat.
		if !v.noNumbers && (!t.Named || t.Name == "time.Duration") {
			out.Span = v.span(in, t.Bits)
		}
	case player.Float, player.Time:
		if !v.noNumbers {
			out.Span = wideSpan
		}
	default:
		out.Elems = slices.Clone(in.Elems)
		for i, elem := range in.Elems {
			// Like a field's name, a map's key is mostly one of a few.
			isKey := in.Form == player.Entry && i == 0
			isPassedOver := v.only != nil && in.Form == player.Struct && i != *v.only%len(in.Elems)
			if isKey || isPassedOver || patternName.MatchString(elem.Name) {
				continue
			}
			var count int
			out.Elems[i], count = v.value(elem)
			variants = max(variants, count)
		}
	}
	variants = max(variants, 2*int(out.Span))
	out.Rebuild = in.Rebuild || variants > 1
	return out, variants
}

// span keeps a number near its value, so that the work stays about the same, and within its type.
func (v varier) span(in player.Value, bits int) int64 {
	size := uint64(in.Number)
	if in.Form == player.Int && in.Number < 0 {
		size = -size
	}
	span := min(max(size/8, 4), wideSpan)
	if v.isWide {
		span = wideSpan
	}
	return int64(min(span, 1<<(bits-2)))
}

// spots chooses characters of a text that stay letters or digits, from the end of the word at v.at backwards.
func (v varier) spots(text string) (spots []int, variants int) {
	if text == "" || isTemporary(text) {
		return nil, 0
	}
	end := int(v.at * float64(len(text)-1))
	if n := strings.IndexAny(text[end:], " \n\t,;:/\"'<>()[]{}"); n >= 0 {
		end += n
	}
	variants = 1
	for n := 0; n < len(text) && variants < manyVariants; n++ {
		at := (end - n + len(text)) % len(text)
		if _, count := player.Alphabet(text[at]); count > 1 {
			spots, variants = append(spots, at), variants*count
		}
		if len(spots) == v.most && v.most > 0 {
			break
		}
	}
	return spots, variants
}

// attempts lists ways to vary some data, those that vary most first.
func attempts(r *recording, knobs []knob, isWide bool) []varier {
	sets := [][]knob{knobs}
	for i := 0; i < len(knobs) && len(knobs) > 1; i++ {
		sets = append(sets, knobs[i:i+1])
	}
	var all []varier
	for _, most := range []int{0, 4, 2} {
		for _, set := range sets {
			for _, at := range []float64{0.5, 1, 0.25, 0.75, 0.1, 0.9, 0.4, 0.6} {
				v := varier{recording: r, knobs: set, at: at, most: most, isWide: isWide}
				textOnly := v
				textOnly.noNumbers = true
				all = append(all, v, textOnly)
			}
			for field := range 12 {
				all = append(all, varier{recording: r, knobs: set, at: 1, most: most, isWide: isWide, only: &field})
			}
		}
	}
	return all
}
