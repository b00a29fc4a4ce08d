package replay

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/equiv"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
)

// writeCheck adds the lines that fail on the new side, and returns the end of a sentence that says what differs.
func (w *witness) writeCheck() string {
	before, after := find(w.replies[oldSide], w.key), find(w.replies[newSide], w.key)
	callee := "the calls"
	if w.key.Call >= 0 {
		callee = w.story[w.key.Call].call.Callee
	}
	switch w.key.Kind {
	case harness.Ended:
		return " " + equiv.HowEnded(after, w.reason, "s") + ", where before it returned"
	case harness.Panic:
		w.check(harness.Leaf{Expr: harness.Root + " == nil", Text: fmt.Sprint(before.Number == harness.NoPanic)}, false)
		if before.Number == harness.Deliberate && after.Number != harness.NoPanic {
			w.check(before.Leaves[0], false)
		}
		return fmt.Sprintf(": %s %s, where before it %s", callee, equiv.HowReturned(after, "panics", "returns"), equiv.HowReturned(before, "panicked", "returned"))
	}
	leaf, isAbsent, change := equiv.FirstChange(leavesOf(before), leavesOf(after))
	w.check(leaf, isAbsent)
	return fmt.Sprintf(": %s%s %s", nameOf(w.key, callee), partOf(leaf), change)
}

func leavesOf(o *harness.Observation) []harness.Leaf {
	if o == nil {
		return nil
	}
	return o.Leaves
}

func nameOf(key harness.Key, callee string) string {
	switch key.Kind {
	case harness.Result:
		return fmt.Sprintf("result %d of %s", key.Index+1, callee)
	case harness.Kept:
		return fmt.Sprintf("after later calls, result %d of %s", key.Index+1, callee)
	case harness.Drained:
		return fmt.Sprintf("what result %d of %s yields", key.Index+1, callee)
	case harness.Argument, harness.Receiver:
		return "afterwards, what was passed to " + callee
	case harness.Callback:
		return fmt.Sprintf("what %s hands its callback in call %d", callee, key.Index+1)
	case harness.Watched:
		return "what is written to the stream of " + callee
	case harness.Printed:
		return "what is printed"
	}
	return "what is left in files"
}

// partOf says which part of a value a leaf is, unless it is the whole.
func partOf(leaf harness.Leaf) string {
	part := strings.ReplaceAll(leaf.Expr, harness.Root, "x")
	isWhole := slices.Contains([]string{"", "x", "fmt.Sprint(x)", "string(x)"}, part)
	if isWhole || len(part) > 80 {
		return ""
	}
	return " (" + part + ")"
}

// check writes the test of one leaf. Where no expression leads to the value, it says in a comment what to look at.
func (w *witness) check(leaf harness.Leaf, isAbsent bool) {
	subject := w.subject
	switch {
	case w.key.Kind == harness.Written:
		w.usesTemp, subject = true, "witnessFiles(dir)"
	case w.key.Kind == harness.Drained && strings.Contains(leaf.Expr, "[0][0]"):
		w.imports["io"] = ""
		subject = "func() [][]interface{} { data, _ := io.ReadAll(" + subject + "); return [][]interface{}{{string(data)}} }()"
	case w.key.Kind == harness.Drained || subject == "" || leaf.Expr == "":
		w.lacks = true
		w.line("// Look at %s.", nameOf(w.key, w.story[max(w.key.Call, 0)].call.Callee))
		return
	}
	for _, path := range append(leaf.Imports, "fmt") {
		w.imports[path] = ""
	}
	operator, want := "!=", "want %q"
	if isAbsent {
		operator, want = "==", "want anything but %q"
	}
	got := w.qualified(leaf.Expr)
	if !strings.HasPrefix(got, "fmt.Sprint") {
		got = "fmt.Sprint(" + got + ")"
	}
	w.line("if got, want := %s, %s; got %s want {\nt.Errorf(\"got %%q, %s\", got, want)\n}",
		strings.ReplaceAll(got, harness.Root, subject), w.quote(leaf.Text), operator, want)
}

// ownName matches where the harness, which writes for the package itself, names one of its types or errors.
var ownName = regexp.MustCompile(`(\.\([\[\]*]*|new\(\*?|\(e \*?|\), |\x00, | == )([A-Z]\w*[) ]|Err\w*$)`)

// qualified adapts a leaf's expression to an external test.
func (w *witness) qualified(expr string) string {
	if w.packageName == w.pkg.Name {
		return expr
	}
	w.imports[w.pkg.ImportPath] = ""
	return w.unqualified(ownName.ReplaceAllString(expr, "${1}"+w.pkg.Name+".${2}"))
}
