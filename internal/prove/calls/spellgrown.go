package calls

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

// rounds writes a loop over the later rounds of a Growth. In its condition, $ is the round.
func (w *speller) rounds(g harness.Growth, condition string, body func()) {
	defer func(offset string, made int) { w.offset, w.made = offset, w.made[:made] }(w.offset, len(w.made))
	i := w.variable("i")
	w.line("for %s := int64(1); %s; %s++ {", i, strings.ReplaceAll(condition, "$", i), i)
	w.offset = ""
	if g.Step != 0 {
		w.offset = fmt.Sprintf("%s*%d", i, g.Step)
	}
	body()
	w.line("}")
}

// unvaried is as in the harness.
func (w *speller) unvaried() (restore func()) {
	offset := w.offset
	w.offset = ""
	return func() { w.offset = offset }
}

// text writes the contents of a string or of bytes.
func (w *speller) text(v harness.Value) string {
	text := w.quote(v.Str)
	if n := v.Grown.Length; n > 0 && v.Str != "" {
		text = fmt.Sprintf("%s(%s, %d)[:%d]", w.using("strings.Repeat", "strings"), text, n/len(v.Str)+1, n)
	}
	if w.offset != "" {
		text += fmt.Sprintf(" + %s(%s)", w.using("fmt.Sprint", "fmt"), w.offset)
	}
	return text
}

// varied writes a string or a number as it is in the current round.
func (w *speller) varied(v harness.Value, t types.Type, under *types.Basic) string {
	switch info := under.Info(); {
	case w.offset == "" && v.Grown.Length == 0:
	case info&types.IsString != 0 && t == under:
		return w.text(v)
	case info&types.IsString != 0:
		return w.typ(t) + "(" + w.text(v) + ")"
	case info&types.IsInteger != 0:
		return fmt.Sprintf("%s(%d + %s)", w.typ(t), v.Int, w.offset)
	case info&types.IsFloat != 0:
		wide := types.Typ[types.Float64]
		return fmt.Sprintf("%s(%s + float64(%s))", w.typ(t), w.basic(v, wide, wide), w.offset)
	}
	return w.basic(v, t, under)
}

// growSlice brings the slice that expr makes to its grown length.
func (w *speller) growSlice(expr string, v harness.Value, s *shape, hint string) string {
	n := v.Grown.Length
	if len(v.Elems) == 0 || n <= len(v.Elems) {
		return expr
	}
	name := w.hoist(expr, s, hint)
	w.rounds(v.Grown, fmt.Sprintf("len(%s) < %d", name, n), func() {
		var items []string
		for _, elem := range v.Elems {
			items = append(items, w.value(elem, s.elem, ""))
		}
		w.line("%s = append(%s)", name, strings.Join(slices.Insert(items, 0, name), ", "))
	})
	w.line("%[1]s = %[1]s[:%[2]d:%[2]d]", name, n)
	return name
}

// growMap adds the later rounds to the map that expr makes.
func (w *speller) growMap(expr string, v harness.Value, s *shape, hint string) string {
	if len(v.Elems) == 0 || v.Rounds() == 1 {
		return expr
	}
	name := w.hoist(expr, s, hint)
	w.rounds(v.Grown, fmt.Sprint("$ < ", v.Rounds()), func() {
		for pair := range slices.Chunk(v.Elems, 2) {
			w.line("%s[%s] = %s", name, w.value(pair[0], s.key, ""), w.value(pair[1], s.elem, ""))
		}
	})
	return name
}

// history writes the calls that come before one that is observed.
func (w *speller) history(call harness.Call, receiver string) {
	if call.History.Length > 0 {
		w.rounds(call.History, fmt.Sprint("$ <= ", call.History.Length), func() {
			w.line("%s", w.call(call, receiver, w.arguments(w.Routine(call), call.Args)))
		})
	}
}
