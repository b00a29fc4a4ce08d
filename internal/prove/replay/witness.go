package replay

import (
	"fmt"
	"go/format"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/compared"
	"github.com/pitstop/pitstop/internal/prove/equiv"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
	"github.com/pitstop/pitstop/internal/prove/replay/player"
	"github.com/pitstop/pitstop/internal/report"
)

// A witness is a test that is being written. It passes on the old side, and fails on the new.
type witness struct {
	*host
	*recording
	*finding
	// packageName is that of the tests that the calls come from, so that it can use their variables and types.
	packageName string
	// imports holds the names of the packages that it may need, by path; "" for a package's own name.
	imports map[string]string
	body    strings.Builder

	// variables holds the results and the arguments that later lines use.
	variables map[player.Source]variable
	count     int
	// subject is the expression of the value that differs, and about holds each call in brief.
	subject string
	about   []string

	// lacks is set if a value could not be written.
	lacks                 bool
	usesTemp, writesFiles bool
	files                 int
}

type variable struct {
	name string
	typ  int
}

// describe returns a finding in words, and as a test.
func describe(h *host, rec *recording, f *finding) *compared.Difference {
	w := &witness{host: h, recording: rec, finding: f, imports: map[string]string{"testing": ""}, variables: map[player.Source]variable{}}
	// An external test can use what the package's own tests export, but not the other way round.
	w.packageName = h.pkg.Name
	for _, step := range f.story {
		if name := h.packageOf(step.call); name != h.pkg.Name && f.story.isPublic() {
			w.packageName = name
		}
	}
	w.beforeSteps()
	for i := range f.story {
		// A step is left out where the call that was to make its argument failed.
		if find(f.replies[oldSide], harness.Key{Kind: harness.Panic, Call: i}) == nil {
			continue
		}
		w.writeStep(i)
		if i == f.key.Call && f.key.Kind <= harness.Argument {
			break
		}
	}
	change := w.writeCheck()
	const mostNamed = 3
	about := strings.Join(w.about[max(0, len(w.about)-mostNamed):], ", then ")
	if len(w.about) > mostNamed {
		about = "after " + report.Plural(len(w.about)-mostNamed, "other call") + ", " + about
	}
	return &compared.Difference{Summary: about + change, Test: w.source()}
}

func (w *witness) line(format string, args ...any) { fmt.Fprintf(&w.body, format+"\n", args...) }

// variable returns the expression of an earlier result or argument, as a value of the given type.
func (w *witness) variable(source player.Source, typ int) string {
	v := w.variables[source]
	have, want := w.types[v.typ].Name, w.types[typ].Name
	if have == "*"+want {
		return "(*" + v.name + ")"
	}
	return v.name
}

func (w *witness) declare(source player.Source, typ int) string {
	w.count++
	name := fmt.Sprint("v", w.count)
	if w.types[typ].Name == "error" {
		name = fmt.Sprint("err", w.count)
	}
	w.variables[source] = variable{name, typ}
	return name
}

// isUsedAfter reports whether a step after step i takes a result or an argument.
func (w *witness) isUsedAfter(i int, source player.Source) bool {
	return slices.ContainsFunc(w.story[i+1:], func(s step) bool { return slices.Contains(sourcesOf(s.Step), source) })
}

func (w *witness) beforeSteps() {
	if w.key.Kind == harness.Printed {
		w.usesTemp, w.imports["os"] = true, ""
		w.line("defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)\nos.Stdout, _ = os.Create(dir + \"/stdout\")")
		w.subject = `func() string { data, _ := os.ReadFile(dir + "/stdout"); return string(data) }()`
	}
}

func (w *witness) writeStep(i int) {
	s := w.story[i]
	var wrote string
	for _, file := range s.Files {
		switch {
		case file.IsDir:
			w.imports["os"] = ""
			w.line("os.MkdirAll(%s, 0777)", w.spellPath(file.Path))
		case file.Write:
			w.writesFiles, wrote = true, fmt.Sprintf(" with %.80q in %s", file.Text, path.Base(file.Path))
			w.line("witnessWrite(t, %s, %s)", w.spellPath(file.Path), w.quote(file.Text))
		}
	}
	var args []string
	for n := range s.Args {
		args = append(args, w.writeArgument(i, n))
	}
	for _, set := range s.Sets {
		w.line("%s.%s = %s", args[set.Arg], set.Field, w.spell(&set.Value, false))
	}
	call := w.spellCall(s, args)
	w.about = append(w.about, shortened(w.spellCall(s, w.briefly(s, args)))+wrote)
	if w.key.Kind == harness.Panic && w.key.Call == i {
		w.subject = "func() (value interface{}) { defer func() { value = recover() }(); " + call + "; return nil }()"
		return
	}
	names, isAssigned := make([]string, len(s.call.Results)), false
	for n, typ := range s.call.Results {
		source := player.Source{Step: s.ID, Index: n}
		isSubject := w.key.Call == i && w.key.Index == n && isOfResult(w.key.Kind)
		names[n] = "_"
		if isSubject || w.isUsedAfter(i, source) {
			names[n], isAssigned = w.declare(source, typ), true
		}
		if isSubject {
			w.subject = names[n]
		}
	}
	if isAssigned {
		call = strings.Join(names, ", ") + " := " + call
	}
	w.line("%s", call)
}

func isOfResult(kind harness.Kind) bool {
	return kind == harness.Result || kind == harness.Kept || kind == harness.Drained
}

// writeArgument returns an argument's expression. One that is needed again gets a variable.
func (w *witness) writeArgument(i, n int) string {
	s := w.story[i]
	arg := &s.Args[n]
	isOfArgument := w.key.Kind == harness.Argument || w.key.Kind == harness.Receiver
	isSubject := w.key.Call == i && isOfArgument && w.key.Index == n
	isWatched := w.key.Call == i && w.key.Kind == harness.Watched && w.isWritable(unboxed(*arg))
	source := player.Source{Step: s.ID, Index: n, IsArg: true}
	isKept := isSubject || isWatched || w.isUsedAfter(i, source) || s.call.Method && n == 0

	expr, ok := "", false
	if !isSpellable(arg) {
		expr, ok = w.quoteFromTest(s, n)
	}
	if !ok {
		expr = w.spell(arg, isKept)
	}
	if isKept && player.SourceOf(arg) == nil {
		name := w.declare(source, unboxed(*arg).Type)
		w.line("%s := %s", name, expr)
		expr = name
	}
	if isSubject {
		w.subject = expr
	}
	// Of two buffers, the one that is written to starts empty.
	if isWatched && (w.subject == "" || unboxed(*arg).Text == "") {
		w.subject = fmt.Sprintf("%s.String()[%d:]", expr, len(unboxed(*arg).Text))
	}
	return expr
}

func (w *witness) isWritable(v player.Value) bool {
	name := w.types[v.Type].Name
	return v.Form == player.Stream && (name == "*bytes.Buffer" || name == "*strings.Builder")
}

// briefly puts data in the place of the variables that hold it.
func (w *witness) briefly(s step, args []string) []string {
	brief := slices.Clone(args)
	for n := range brief {
		if s.call.Method && n == 0 {
			brief[n] = s.call.Callee[:max(0, strings.LastIndex(s.call.Callee, "."))]
		} else if arg := &s.Args[n]; player.SourceOf(arg) == nil && isSpellable(arg) {
			brief[n] = w.spell(arg, false)
		}
	}
	return brief
}

func shortened(text string) string {
	const longest = 140
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest-4]) + "...)"
	}
	return text
}

func (w *witness) spellCall(s step, args []string) string {
	fn := s.call.Callee
	switch first, _, isQualified := strings.Cut(fn, "."); {
	case s.Func != nil:
		fn = w.variables[*s.Func].name
	case s.call.Method:
		fn, args = args[0]+"."+fn[strings.LastIndex(fn, ".")+1:], args[1:]
	case isQualified:
		w.importNamed(s.call, first)
	case w.packageName != w.pkg.Name:
		fn, w.imports[w.pkg.ImportPath] = w.pkg.Name+"."+fn, ""
	}
	list := strings.Join(args, ", ")
	if n := len(args); s.call.Variadic && s.Args[len(s.Args)-1].Nil {
		list = strings.Join(args[:n-1], ", ")
	} else if s.call.Variadic {
		list += "..."
	}
	return fn + "(" + list + ")"
}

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

const (
	writeHelper = `
// witnessWrite writes a file, until the test ends.
func witnessWrite(t *testing.T, path, text string) {
	if before, err := os.ReadFile(path); err == nil {
		t.Cleanup(func() { os.WriteFile(path, before, 0666) })
	}
	if err := os.WriteFile(path, []byte(text), 0666); err != nil {
		t.Fatal(err)
	}
}
`
	filesHelper = `
func witnessFiles(dir string) map[string]string {
	files := map[string]string{}
	filepath.Walk(dir, func(path string, _ os.FileInfo, _ error) error {
		if data, err := os.ReadFile(path); err == nil {
			files[%q+path[len(dir):]] = string(data)
		}
		return nil
	})
	return files
}
`
)

func (w *witness) source() string {
	var code strings.Builder
	last := w.story[len(w.story)-1].call
	fmt.Fprintf(&code, "// These are calls of %s (%s), with other data.\n", strings.Join(w.story.tests(), " and "), last.Place)
	if w.lacks {
		code.WriteString("// A part could not be written as Go. Fill it in where a comment says so.\n")
	}
	code.WriteString("func TestWitness(t *testing.T) {\n")
	if w.usesTemp {
		code.WriteString("dir := t.TempDir()\n")
	}
	code.WriteString(w.withoutUnused(w.body.String()) + "}\n")
	if w.writesFiles {
		w.imports["os"] = ""
		code.WriteString(writeHelper)
	}
	if w.key.Kind == harness.Written {
		w.imports["os"], w.imports["path/filepath"] = "", ""
		fmt.Fprintf(&code, filesHelper, player.TempMark)
	}
	source := fmt.Sprintf("package %s\n\nimport (\n%s)\n\n%s", w.packageName, w.importLines(code.String()), &code)
	if formatted, err := format.Source([]byte(source)); err == nil {
		return string(formatted)
	}
	return source
}

// withoutUnused uses the variables that were declared for steps which the witness stops short of.
func (w *witness) withoutUnused(body string) string {
	for _, name := range slices.Compact(regexp.MustCompile(`\b(v|err)\d+\b`).FindAllString(body, -1)) {
		mentions := regexp.MustCompile(`\b` + name + `\b`)
		isDeclared := regexp.MustCompile(`(?m)^[\w, ]*\b` + name + `\b[\w, ]* := `).MatchString(body)
		if isDeclared && len(mentions.FindAllString(body, 2)) == 1 {
			body += "_ = " + name + "\n"
		}
	}
	return body
}

// importLines imports those of the packages that the code mentions.
func (w *witness) importLines(code string) string {
	var lines strings.Builder
	for _, importPath := range slices.Sorted(maps.Keys(w.imports)) {
		alias := w.imports[importPath]
		name := alias
		if name == "" {
			name = w.nameOfPackage(importPath)
		}
		mentioned := regexp.MustCompile(`(^|[^\w."])` + regexp.QuoteMeta(name) + `\.[A-Z]`).MatchString(code)
		if importPath != "" && name != w.packageName && mentioned {
			fmt.Fprintln(&lines, alias, strconv.Quote(importPath))
		}
	}
	return lines.String()
}

var versionSuffix = regexp.MustCompile(`[./]v\d+$`)

func (w *witness) nameOfPackage(importPath string) string {
	if pkg := w.Sides[oldSide].Project.Package(importPath); pkg != nil {
		return pkg.Name
	}
	return strings.TrimPrefix(path.Base(versionSuffix.ReplaceAllString(importPath, "")), "go-")
}
