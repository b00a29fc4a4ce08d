package calls

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

// A speller writes Go that builds values as the harness does, in the same order.
type speller struct {
	*Plan
	*file
	taken   map[string]bool
	helpers map[string]bool
	// The rest is about the current case.
	spare   bool
	cleared []harness.Cleared
	made    []madeValue
	// offset is the expression that a Growth adds to the values that are being written, or empty.
	offset string
}

// A madeValue is what a constructor or a recipe made.
type madeValue struct {
	name   string
	recipe *boundRecipe
}

// variable returns an unused name. A long one gets a number, lest it hide a package.
func (w *speller) variable(hint string) string {
	if !token.IsIdentifier(hint) || hint == "_" {
		hint = "v"
	}
	name := hint
	if len(hint) > 1 && hint != "receiver" {
		name += "1"
	}
	for n := 1; w.taken[name] || w.Plan.host.Scope().Lookup(name) != nil; n++ {
		name = fmt.Sprint(hint, n)
	}
	w.taken[name] = true
	return name
}

// hoist gives an expression a name, unless it has one.
func (w *speller) hoist(expr string, s *shape, hint string) string {
	if w.taken[strings.TrimLeft(expr, "*")] {
		return expr
	}
	name := w.variable(hint)
	if _, basic := s.typ.Underlying().(*types.Basic); basic || expr == "nil" || types.IsInterface(s.typ) {
		w.line("var %s %s = %s", name, w.typ(s.typ), expr)
	} else {
		w.line("%s := %s", name, expr)
	}
	return name
}

func (w *speller) value(v harness.Value, s *shape, hint string) string {
	var expr string
	switch v.Form {
	case harness.Zero:
		return w.zero(s.typ)
	case harness.Typed:
		option := w.Plan.types[v.Int]
		expr = w.value(v.Elems[0], option, hint)
		_, basic := option.typ.Underlying().(*types.Basic)
		_, isFunc := option.typ.Underlying().(*types.Signature)
		// In an interface, a constant would take its default type, and nil would have none.
		untyped := basic && option.typ.String() != "string" || expr == "nil"
		if untyped || isFunc {
			return "(" + w.typ(option.typ) + ")(" + expr + ")"
		}
		return expr
	case harness.FromRecipe:
		return w.fromRecipe(v, hint)
	case harness.Made:
		expr = w.construct(v, s, hint)
		for _, f := range v.Fields {
			w.line("%s.%s = %s", strings.TrimPrefix(expr, "*"), f.Name, w.value(f.Value, s.field(f.Name), strings.ToLower(f.Name)))
		}
	case harness.Plain:
		expr = w.plain(v, s, hint)
	}
	for _, call := range v.Then {
		expr = w.hoist(expr, s, hint)
		w.line("%s", w.call(call, strings.TrimPrefix(expr, "*"), w.arguments(w.Routine(call), call.Args)))
	}
	return expr
}

func (w *speller) zero(t types.Type) string {
	switch under := t.Underlying().(type) {
	case *types.Struct, *types.Array:
		return w.typ(t) + "{}"
	case *types.Basic:
		return w.basic(harness.Value{Elems: make([]harness.Value, 2)}, t, under)
	}
	return "nil"
}

func (w *speller) arguments(r *Routine, values []harness.Value) []string {
	args := make([]string, len(values))
	for i, v := range values {
		args[i] = w.value(v, r.params[i], r.names[i][0])
	}
	return args
}

func (w *speller) call(call harness.Call, receiver string, args []string) string {
	r := w.Routine(call)
	list := strings.Join(args, ", ")
	if r.sig.Variadic() {
		list += "..."
	}
	switch {
	case r.fn == nil:
		return receiver + "(" + list + ")"
	case r.receiver != nil:
		return receiver + "." + r.instanceName(w.qualify) + "(" + list + ")"
	}
	return r.spell(w.qualify) + "(" + list + ")"
}

func (w *speller) construct(v harness.Value, s *shape, hint string) string {
	number, r := len(w.made), w.routines[v.Int]
	w.made = append(w.made, madeValue{})
	args := w.arguments(r, v.Elems)
	wipes := w.wipes(harness.MakerArgument, number, func(i int) string {
		args[i] = w.hoist(args[i], r.params[i], r.names[i][0])
		return args[i]
	})
	name, call := w.variable(hint), w.call(harness.Call{Func: r.index}, "", args)
	switch results := r.sig.Results(); {
	case results.Len() == 1:
		w.line("%s := %s", name, call)
	case results.At(1).Type().String() == "error":
		w.line("%s, err := %s\nif err != nil {\nt.Fatal(err)\n}", name, call)
	default:
		w.line("%s, ok := %s\nif !ok {\nt.Fatal(%q)\n}", name, call, r.Name+" failed")
	}
	w.WriteString(wipes)
	if !types.AssignableTo(r.sig.Results().At(0).Type(), s.typ) {
		return "*" + name
	}
	return name
}

// wipes returns the statements that clear what the harness cleared. It asks root for the name of each value concerned.
func (w *speller) wipes(kind harness.Kind, call int, root func(index int) string) string {
	var out strings.Builder
	for _, cleared := range w.cleared {
		if cleared.Kind == kind && cleared.Call == call {
			name := root(cleared.Index)
			for _, expr := range cleared.Appended {
				fmt.Fprintf(&out, "if s := %s; len(s) < cap(s) {\nclear(s[len(s):][:1]) // as an append would\n}\n", rooted(expr, name))
			}
			for _, statement := range cleared.Edits {
				fmt.Fprintf(&out, "%s // the caller edits what it got\n", rooted(statement, name))
			}
			for _, expr := range cleared.Exprs {
				fmt.Fprintf(&out, "clear(%s) // the caller reuses its memory\n", rooted(expr, name))
			}
		}
	}
	return out.String()
}

// rooted puts a value into one of the harness's expressions.
func rooted(expr, root string) string {
	if strings.HasPrefix(root, "*") {
		root = "(" + root + ")"
	}
	return strings.ReplaceAll(expr, harness.Root, root)
}

var placeholder = regexp.MustCompile(`\$\d`)

func (w *speller) fromRecipe(v harness.Value, hint string) string {
	defer w.unvaried()()
	d, name := w.recipes[v.Int], w.variable(hint)
	w.made = append(w.made, madeValue{name, d})
	for i, statement := range d.setup {
		empty := false
		statement = placeholder.ReplaceAllStringFunc(w.recipeText(d, statement, name), func(mark string) string {
			n := int(mark[1] - '0')
			empty = i > 0 && v.Elems[n].Str == "" && len(v.Elems[n].Elems) == 0
			if empty {
				return ""
			}
			return w.value(v.Elems[n], d.params[n], "")
		})
		if !empty {
			w.line("%s", statement)
		}
	}
	w.helpers[w.recipeText(d, d.helper, name)] = true
	return w.recipeText(d, cmp.Or(d.value, "$v"), name)
}

func (w *speller) recipeText(d *boundRecipe, text, name string) string {
	return strings.ReplaceAll(w.using(text, strings.Fields(d.imports)...), "$v", name)
}

func (w *speller) plain(v harness.Value, s *shape, hint string) string {
	var items []string
	switch t := s.typ.Underlying().(type) {
	case *types.Basic:
		return w.varied(v, s.typ, t)
	case *types.Signature:
		defer w.unvaried()()
		return w.callback(v, s, t)
	case *types.Map:
		return w.growMap(w.mapOf(v, s, hint), v, s, hint)
	case *types.Pointer:
		target := w.value(v.Elems[0], s.elem, hint)
		if _, isStruct := s.elem.typ.Underlying().(*types.Struct); !isStruct {
			target = w.hoist(target, s.elem, hint)
		}
		return strings.TrimPrefix("&"+target, "&*")
	case *types.Struct:
		for _, f := range v.Fields {
			items = append(items, f.Name+": "+w.value(f.Value, s.field(f.Name), strings.ToLower(f.Name)))
		}
		if s.stubs != nil && !w.taken[w.typ(s.typ)] {
			w.taken[w.typ(s.typ)] = true
			declaration := &file{host: w.file.host, imports: w.imports}
			declaration.stub(s)
			w.helpers[declaration.String()] = true
		}
		return w.typ(s.typ) + "{" + strings.Join(items, ", ") + "}"
	}
	return w.growSlice(w.sequence(v, s, hint), v, s, hint)
}

// sequence writes a slice, an array or a channel.
func (w *speller) sequence(v harness.Value, s *shape, hint string) string {
	var items []string
	for _, elem := range v.Elems {
		items = append(items, w.value(elem, s.elem, ""))
	}
	if s.isBytes() {
		text := `""`
		if v.Str != "" {
			text = w.text(v)
		}
		if !w.spare {
			return w.typ(s.typ) + "(" + text + ")"
		}
		items = []string{text + "..."}
	}
	switch s.typ.Underlying().(type) {
	case *types.Chan:
		name := w.variable(hint)
		w.line("%s := make(chan %s, %d)", name, w.typ(s.elem.typ), len(items))
		for _, item := range items {
			w.line("%s <- %s", name, item)
		}
		w.line("close(%s)", name)
		return name
	case *types.Slice:
		if w.spare {
			items = slices.Insert(items, 0, fmt.Sprintf("make(%s, 0, %d)", w.typ(s.typ), len(v.Elems)+len(v.Str)+harness.SpareLength))
			return "append(" + strings.Join(items, ", ") + ")"
		}
	}
	for i := range items {
		if rest, ok := strings.CutPrefix(items[i], w.typ(s.elem.typ)+"{"); ok {
			items[i] = "{" + rest
		}
	}
	return w.typ(s.typ) + "{" + strings.Join(items, ", ") + "}"
}

func (w *speller) mapOf(v harness.Value, s *shape, hint string) string {
	var keys, items []string
	for pair := range slices.Chunk(v.Elems, 2) {
		keys = append(keys, w.value(pair[0], s.key, ""))
		items = append(items, keys[len(keys)-1]+": "+w.value(pair[1], s.elem, ""))
	}
	if len(slices.Compact(slices.Sorted(slices.Values(keys)))) == len(keys) {
		return w.typ(s.typ) + "{" + strings.Join(items, ", ") + "}"
	}
	name := w.variable(hint)
	w.line("%s := %s{}", name, w.typ(s.typ))
	for i, key := range keys {
		w.line("%s[%s] = %s", name, key, items[i][len(key)+2:])
	}
	return name
}
