package replay

import (
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/replay/player"
)

// typeName spells a type as the witness's package would, and imports what that needs.
func (w *witness) typeName(index int) string {
	t := w.types[index]
	for _, path := range t.Imports {
		w.imports[path] = ""
	}
	name := strings.NewReplacer("interface {}", "interface{}", "[]uint8", "[]byte").Replace(t.Name)
	return w.unqualified(name)
}

// unqualified takes the name of the witness's own package from the names in some source.
func (w *witness) unqualified(source string) string {
	return regexp.MustCompile(`\b`+regexp.QuoteMeta(w.packageName)+`\.`).ReplaceAllString(source, "")
}

// isSpellable reports whether all of a value can be written as Go.
func isSpellable(v *player.Value) bool {
	if v.Source != nil {
		return true
	}
	for i := range v.Elems {
		if !isSpellable(&v.Elems[i]) {
			return false
		}
	}
	return v.Form != player.Opaque
}

// spell returns a value as a Go expression. Unless isTyped is set, its place gives a constant its type.
func (w *witness) spell(v *player.Value, isTyped bool) string {
	if v.Source != nil {
		return w.variable(*v.Source, v.Type)
	}
	switch v.Form {
	case player.Zero:
		if isTyped {
			return "(" + w.typeName(v.Type) + ")(nil)"
		}
		return "nil"
	case player.Stream:
		return w.spellStream(v)
	case player.Time:
		w.imports["time"] = ""
		return fmt.Sprintf("time.Unix(0, %d).UTC()", v.Number)
	case player.List, player.Map, player.Struct:
		return w.spellComposite(v)
	case player.Interface:
		return w.spell(&v.Elems[0], true)
	case player.Pointer:
		return w.spellPointer(v)
	case player.Wrapper:
		return w.spell(&v.Elems[0], true)
	case player.Opaque:
		w.lacks = true
		return fmt.Sprintf("*new(%s) /* as the test has it */", w.typeName(v.Type))
	}
	constant, natural := w.spellConstant(v)
	if t := w.types[v.Type]; t.Name != natural && (isTyped || t.IsBytes) {
		return w.typeName(v.Type) + "(" + constant + ")"
	}
	return constant
}

// spellConstant also returns the type that Go would give it.
func (w *witness) spellConstant(v *player.Value) (constant, natural string) {
	switch v.Form {
	case player.Bool:
		return fmt.Sprint(v.Number != 0), "bool"
	case player.Int:
		return fmt.Sprint(v.Number), "int"
	case player.Uint:
		return fmt.Sprint(uint64(v.Number)), ""
	case player.Float:
		return w.spellFloat(v), ""
	}
	if v.Nil {
		return "nil", ""
	}
	if isTemporary(v.Text) || strings.HasPrefix(v.Text, w.root) {
		return w.spellPath(v.Text), "string"
	}
	return w.quote(v.Text), "string"
}

func (w *witness) spellFloat(v *player.Value) string {
	f := math.Float64frombits(uint64(v.Number))
	isMinusZero := f == 0 && math.Signbit(f)
	if !math.IsInf(f, 0) && !math.IsNaN(f) && !isMinusZero {
		return strconv.FormatFloat(f, 'g', -1, 64)
	}
	w.imports["math"] = ""
	return fmt.Sprintf("%s(math.Float64frombits(%#x) /* %v */)", w.typeName(v.Type), uint64(v.Number), f)
}

func (w *witness) spellPath(path string) string {
	if rest, ok := strings.CutPrefix(path, player.TempMark); ok {
		w.usesTemp = true
		return "dir + " + strconv.Quote(rest)
	}
	if relative, err := filepath.Rel(w.dir, path); err == nil {
		path = filepath.ToSlash(relative)
	}
	return strconv.Quote(path)
}

// quote writes a long run of one part as a repetition.
func (w *witness) quote(text string) string {
	const longRun, longestPart = 200, 64
	if len(text) < longRun {
		return strconv.Quote(text)
	}
	middle := len(text) / 2
	for size := 1; size <= longestPart; size++ {
		from, to := middle, middle+size
		for from > 0 && text[from-1] == text[from-1+size] {
			from--
		}
		for to < len(text) && text[to] == text[to-size] {
			to++
		}
		if count := (to - from) / size; count*size >= longRun/2 && count > 2 {
			w.imports["strings"] = ""
			parts := fmt.Sprintf("%s + strings.Repeat(%q, %d) + %s", w.quote(text[:from]), text[from:from+size], count, w.quote(text[from+count*size:]))
			return strings.TrimSuffix(strings.TrimPrefix(parts, `"" + `), ` + ""`)
		}
	}
	return strconv.Quote(text)
}

func (w *witness) spellStream(v *player.Value) string {
	text := w.quote(v.Text)
	switch w.types[v.Type].Name {
	case "*strings.Reader":
		w.imports["strings"] = ""
		return "strings.NewReader(" + text + ")"
	case "*strings.Builder":
		w.imports["strings"] = ""
		if v.Text == "" {
			return "new(strings.Builder)"
		}
		return "func() *strings.Builder { var b strings.Builder; b.WriteString(" + text + "); return &b }()"
	case "*bytes.Reader":
		w.imports["bytes"] = ""
		return "bytes.NewReader([]byte(" + text + "))"
	case "*bytes.Buffer":
		w.imports["bytes"] = ""
		return "bytes.NewBufferString(" + text + ")"
	}
	w.usesTemp, w.writesFiles = true, true
	w.files++
	path := fmt.Sprintf(`dir + "/stream%d"`, w.files)
	return fmt.Sprintf("func() *os.File { witnessWrite(t, %s, %s); f, _ := os.OpenFile(%[1]s, os.O_RDWR, 0); return f }()", path, text)
}

func (w *witness) spellPointer(v *player.Value) string {
	target := &v.Elems[0]
	switch {
	case target.Form == player.Struct && target.Source == nil:
		return "&" + w.spell(target, true)
	case w.types[v.Type].Name == "*bufio.Reader":
		w.imports["bufio"] = ""
		return "bufio.NewReader(" + w.spell(target, true) + ")"
	case target.Form == player.Wrapper:
		return w.spell(target, true)
	}
	return fmt.Sprintf("&[]%s{%s}[0]", w.typeName(target.Type), w.spell(target, false))
}

func (w *witness) spellComposite(v *player.Value) string {
	if v.Nil {
		return w.typeName(v.Type) + "(nil)"
	}
	var parts []string
	keys := map[string]int{}
	for i := range v.Elems {
		switch elem := &v.Elems[i]; {
		case v.Form == player.List:
			parts = append(parts, w.spell(elem, false))
		case v.Form == player.Map:
			// A later entry takes the place of one with the same key.
			key := w.spell(&elem.Elems[0], false)
			if _, ok := keys[key]; !ok {
				keys[key], parts = len(parts), append(parts, "")
			}
			parts[keys[key]] = key + ": " + w.spell(&elem.Elems[1], false)
		case !isZero(elem):
			parts = append(parts, elem.Name+": "+w.spell(elem, false))
		}
	}
	return w.typeName(v.Type) + "{" + strings.Join(parts, ", ") + "}"
}

func isZero(v *player.Value) bool {
	switch v.Form {
	case player.Zero:
		return true
	case player.Bool, player.Int, player.Uint, player.Float:
		return v.Number == 0
	case player.Text:
		return v.Text == ""
	}
	return v.Nil
}
