package calls

import (
	"fmt"
	"go/format"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

// A Witness is some cases in a row, and what the last one shows on the old side only.
type Witness struct {
	Cases []harness.Case
	// Old holds the old side's verbose outcome of each.
	Old []harness.Outcome
	Key harness.Key
	// Leaf holds on the old side and not on the new; the other way round if Absent is set.
	Leaf   harness.Leaf
	Absent bool
	// Together has the cases run at the same time, with nothing checked. Shared gives them one receiver.
	Together, Shared bool
	// Uses is what either side used of the world.
	Uses harness.Use
}

// Spell returns a test file that passes on the old side and fails on the new,
// and a few words for what it looks at.
func (p *Plan) Spell(witness Witness) (test, about string) {
	w := &speller{Plan: p, file: newFile(p.host), taken: map[string]bool{"t": true}, helpers: map[string]bool{}}
	for i, c := range witness.Cases {
		w.spare, w.cleared, w.made = c.Spare, witness.Old[i].Cleared, nil
		if witness.Uses.Has(harness.Files) {
			w.enterFolder(i == 0)
		}
		switch {
		case witness.Shared:
			w.share(c)
		case witness.Together:
			w.line("for i := 0; i < 8; i++ {\nt.Run(\"\", func(t *testing.T) {\nt.Parallel()\nfor j := 0; j < 100; j++ {")
			w.play(c, Witness{Key: harness.Key{Kind: harness.Ended}})
			w.line("}\n})\n}")
		case i < len(witness.Cases)-1:
			w.line("func() {\ndefer func() { recover() }()")
			w.play(c, Witness{Key: harness.Key{Kind: harness.Ended}})
			w.line("}()")
		default:
			about = w.play(c, witness)
		}
	}
	body := w.String()
	if strings.Contains(body, "calls = append(calls, ") || witness.Key.Kind == harness.Callback {
		body = "var calls []string\n" + body
	}
	w.Reset()
	if witness.Together {
		w.line("// Run this with -race.")
	}
	w.imports["testing"] = "testing"
	constraint := ""
	switch {
	case witness.Uses.Has(harness.Clock) && !witness.Together:
		constraint, body = "go1.25", w.withFixedClock(body)
	case witness.Uses.Has(harness.Files):
		constraint = "go1.24"
	case strings.Contains(body, "clear(") || strings.Contains(body, "cmp.Compare("):
		constraint = "go1.21"
	}
	w.line("func TestWitness(t *testing.T) {\n%s}\n\n%s", body, strings.Join(slices.Sorted(maps.Keys(w.helpers)), "\n"))
	test = w.source(p.host.Name(), constraint)
	if formatted, err := format.Source([]byte(test)); err == nil {
		test = string(formatted)
	}
	return test, about
}

// share writes a case whose calls are made from several goroutines.
func (w *speller) share(c harness.Case) {
	receiver := w.receiver(c)
	w.line("var group %s\nfor i := 0; i < 8; i++ {\ngroup.Add(1)\ngo func() {\ndefer group.Done()\nfor j := 0; j < 100; j++ {", w.using("sync.WaitGroup", "sync"))
	for n, call := range c.Calls {
		w.step(n, call, strings.TrimPrefix(receiver, "*"), Witness{Key: harness.Key{Kind: harness.Ended}})
	}
	w.line("}\n}()\n}\ngroup.Wait()")
}

// receiver declares a case's receiver, if it has one, and returns its name.
func (w *speller) receiver(c harness.Case) string {
	if c.ReceiverType < 0 {
		return ""
	}
	s := w.Plan.types[c.ReceiverType]
	receiver := w.hoist(w.value(c.Receiver, s, "receiver"), s, "receiver")
	if len(c.Calls)+len(c.Finish) == 0 {
		w.line("_ = %s", strings.TrimPrefix(receiver, "*"))
	}
	return receiver
}

// play writes one case as far as the witness needs it, and its check.
func (w *speller) play(c harness.Case, witness Witness) (about string) {
	key := witness.Key
	var root string
	if key.Kind == harness.Printed {
		w.line("%s", w.using(strings.ReplaceAll(captureOutput, "STREAM", streams[key.Index]), "os"))
	}
	receiver := w.receiver(c)
	for n, call := range slices.Concat(c.Calls, c.Finish) {
		step := w.step(n, call, strings.TrimPrefix(receiver, "*"), witness)
		if step.about != "" {
			root, about = step.root, step.about
		}
		if step.last {
			break
		}
	}
	switch key.Kind {
	case harness.Receiver:
		root, about = receiver, harness.Root
		if strings.Contains(witness.Leaf.Expr, harness.Root+".") {
			root = strings.TrimPrefix(root, "*")
		}
	case harness.Watched:
		made := w.made[key.Call]
		root, about = w.recipeText(made.recipe, made.recipe.parts[key.Index], made.name), harness.Root
	case harness.Unread:
		root = w.made[key.Index].name + ".Len()"
		about = "the number of bytes left in the reader"
	case harness.Callback:
		root, about = "calls", "the log of callbacks ("+harness.Root+")"
		if witness.Leaf.Expr == "len("+harness.Root+")" {
			about = "the number of times that a callback was handed a value"
		}
	case harness.Printed:
		w.line("printed, _ := %s(output.Name())", w.using("os.ReadFile", "os"))
		root, about = "string(printed)", []string{"what is printed", "what is printed on standard error"}[key.Index]
	case harness.Written:
		w.helpers[w.using(filesHelper, "os", "path/filepath")] = true
		root, about = "files", harness.Root
		w.line("files := witnessFiles()")
	case harness.Variable:
		root, about = w.variables[key.Index], harness.Root
	case harness.Drained:
		if key.Call < 0 {
			root, about = "&"+receiver, "what is read from it"
			w.drain(strings.TrimPrefix(root, "&*"), w.Plan.types[c.ReceiverType].typ)
		} else {
			result := w.Routine(slices.Concat(c.Calls, c.Finish)[key.Call]).sig.Results().At(key.Index).Type()
			if c.RangeTwice && analysis.Is[*types.Signature](result.Underlying()) {
				w.line("{ // a first pass")
				w.drain(root, result)
				w.line("}")
			}
			w.drain(root, result)
		}
		root = "items"
	}
	if witness.Leaf.Expr != "" && key.Kind != harness.Panic {
		w.check(root, witness)
	}
	expr := lookup.ReplaceAllString(bare(witness.Leaf.Expr), "has $1")
	if about == harness.Root {
		return rooted(expr, root)
	}
	return strings.ReplaceAll(about, harness.Root, strings.ReplaceAll(expr, harness.Root, "it"))
}

// lookup matches the harness's test for a key in a map.
var lookup = regexp.MustCompile(`^func\(\) bool { _, ok := (.*); return ok }\(\)$`)

// bare drops the conversion that is there only to print a value plainly.
func bare(expr string) string {
	for _, conversion := range []string{"string(", "int64(", "uint64(", "float64(", "bool(", "fmt.Sprint("} {
		if rest, ok := strings.CutPrefix(expr, conversion); ok {
			return strings.TrimSuffix(rest, ")")
		}
	}
	return expr
}

var streams = []string{"Stdout", "Stderr"}

// captureOutput changes the file behind the pointer, of which a logger may have a copy.
const captureOutput = `output, _ := os.Create(t.TempDir() + "/output")
defer func(saved os.File) { *os.STREAM = saved }(*os.STREAM)
*os.STREAM = *output`

// A played is what one call gave the check to look at.
type played struct {
	root, about string
	last        bool
}

func (w *speller) step(n int, call harness.Call, receiver string, witness Witness) (p played) {
	r, key := w.Routine(call), witness.Key
	w.prepare(call)
	panics := key == harness.Key{Kind: harness.Panic, Call: n}
	if panics && call.History.Length > 0 {
		w.expectPanic(witness)
	}
	w.history(call, receiver)
	args := w.arguments(r, call.Args)
	results := slices.Repeat([]string{"_"}, r.sig.Results().Len())
	argument := func(i int) string {
		args[i] = w.hoist(args[i], r.params[i], r.names[i][0])
		return args[i]
	}
	result := func(i int) string {
		if results[i] == "_" {
			results[i] = w.variable("result")
		}
		return results[i]
	}
	shown := w.call(call, receiver, args)
	if len(shown) > 100 || strings.Contains(shown, "\n") {
		shown = r.Name
	}
	if call.History.Length > 0 {
		shown += fmt.Sprintf(", after %d calls like it,", call.History.Length)
	}
	if kind := key.Kind; key.Call == n && kind != harness.Setup && kind <= harness.Drained {
		p.last, p.about = kind < harness.Kept, shown
		which := "the result"
		if len(results) > 1 {
			which = fmt.Sprint("result ", key.Index+1)
		}
		if bare(witness.Leaf.Expr) != harness.Root {
			shown += " (" + harness.Root + ")"
		}
		switch kind {
		case harness.Panic:
			if call.History.Length == 0 {
				w.expectPanic(witness)
			}
		case harness.Result:
			p.root, p.about = result(key.Index), which+" of "+shown
		case harness.Kept:
			p.root, p.about = result(key.Index), "afterwards, "+which+" of "+shown
		case harness.Drained:
			p.root, p.about = result(key.Index), "the list of what comes out of "+which+" of "+shown
		case harness.Argument:
			p.root, p.about = argument(key.Index), fmt.Sprintf("argument %d after %s", key.Index+1, shown)
		case harness.Overrun:
			name := argument(key.Index)
			spare := w.using(fmt.Sprintf("fmt.Sprint(%[1]s[len(%[1]s):cap(%[1]s)])", name), "fmt")
			w.line("spare := %s", spare)
			defer w.line("if %s != spare {\nt.Error(\"what lies beyond the end of %s was written to\")\n}", spare, name)
		}
	}
	var wipes string
	if !p.last {
		wipes = w.wipes(harness.Result, n, result) + w.wipes(harness.Argument, n, argument)
	}
	if slices.ContainsFunc(results, func(name string) bool { return name != "_" }) {
		w.WriteString(strings.Join(results, ", ") + " := ")
	}
	w.line("%s", w.call(call, receiver, args))
	w.WriteString(wipes)
	return p
}

func (w *speller) expectPanic(witness Witness) {
	switch {
	case witness.Absent:
	case witness.Leaf.Expr == "":
		w.line("defer func() {\nif recover() == nil {\nt.Error(\"no panic\")\n}\n}()")
	default:
		w.line("defer func() {")
		w.check("recover()", witness)
		w.line("}()")
	}
}

func (w *speller) check(root string, witness Witness) {
	expr := rooted(w.using(witness.Leaf.Expr, append(witness.Leaf.Imports, "fmt")...), root)
	if !strings.HasPrefix(expr, "fmt.Sprint(") {
		expr = w.using("fmt.Sprint", "fmt") + "(" + expr + ")"
	}
	if witness.Absent {
		w.line("if got := %s; got == %s {\nt.Errorf(\"got %%q, want anything else\", got)\n}", expr, w.quote(witness.Leaf.Text))
		return
	}
	w.line("if got, want := %s, %s; got != want {\nt.Errorf(\"got %%q, want %%q\", got, want)\n}", expr, w.quote(witness.Leaf.Text))
}

// drain declares items, as the harness finds them in a reader, an iterator or a channel.
func (w *speller) drain(source string, t types.Type) {
	w.line("items := [][]interface{}{}")
	switch under := t.Underlying().(type) {
	case *types.Chan:
		w.line("for item := range %s {\nitems = append(items, []interface{}{item})\n}", source)
	case *types.Signature:
		head, args := w.header(under.Params().At(0).Type().Underlying().(*types.Signature))
		w.line("%s(func%s {\nitems = append(items, []interface{}{%s})\nreturn len(items) < %d\n})", source, head, strings.Join(args, ", "), harness.MostItems)
	default:
		if types.IsInterface(t) {
			source = strings.TrimPrefix(source, "&") + ".(io.Reader)"
		}
		w.line("%s", w.using(fmt.Sprintf("data, readErr := io.ReadAll(io.LimitReader(%s, %d))", source, harness.MostItems*harness.MostItems), "io"))
		w.line("%s", w.using("items = append(items, []interface{}{string(data), fmt.Sprint(readErr)})", "fmt"))
	}
}
