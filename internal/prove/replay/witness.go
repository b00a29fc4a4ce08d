package replay

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/prove/compared"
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
	// settings holds the source of each variable's value, once the test has set it.
	settings map[int]string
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
	w.settings = map[int]string{}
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
	for _, setting := range s.Settings {
		w.writeSetting(setting)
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

func (w *witness) writeSetting(s player.Setting) {
	name := w.options()[s.Variable]
	if w.packageName != w.pkg.Name {
		name, w.imports[w.pkg.ImportPath] = w.pkg.Name+"."+name, ""
	}
	if w.settings[s.Variable] == "" {
		w.line("saved%d := %s\ndefer func() { %[2]s = saved%[1]d }()", s.Variable, name)
	}
	if w.settings[s.Variable] != s.Source {
		w.line("%s = %s", name, s.Source)
	}
	w.settings[s.Variable] = s.Source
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
	isReceiver := s.call.Method && n == 0
	isChecked := isSubject || isWatched
	isKept := isChecked || isReceiver || w.isUsedAfter(i, source)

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
