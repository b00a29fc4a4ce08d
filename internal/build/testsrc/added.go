package testsrc

import (
	"go/token"
	"slices"
	"strings"
)

// editedSuffix ends the name of the new version of a declaration, so that it can stand beside the old.
const editedSuffix = "_edited"

// Additions are the tests and benchmarks that a change adds, and its versions of
// the tests that it edits, as files that can stand beside the old ones on either
// side. An edited benchmark is not among them: the old one is the measure.
//
//	for {
//		output := compile(a.Files())
//		if output == "" || !a.Drop(Complaints(output)) { break }
//	}
type Additions struct {
	files []*file
	olds  map[*decl]*decl
	// edited holds the functions and values that differ from the old ones of their name, or use one that does.
	edited  map[*decl]bool
	dropped map[*decl]bool
	// unwanted holds the imports that the compiler refused, as file name and import.
	unwanted map[[2]string]bool
	drafts   map[string]*draft[*decl]
}

// NewAdditions fails if a file has a syntax error.
func NewAdditions(old, new Files) (*Additions, error) {
	before, err := parse(old)
	if err != nil {
		return nil, err
	}
	a := &Additions{edited: map[*decl]bool{}, dropped: map[*decl]bool{}, unwanted: map[[2]string]bool{}}
	if a.files, err = parse(new); err != nil {
		return nil, err
	}
	a.olds = match(before, a.files)
	for grew := true; grew; {
		grew = false
		names := a.editedNames()
		for d, old := range a.olds {
			if a.edited[d] || !d.canBeRenamed() {
				continue
			}
			if !slices.Equal(old.code, d.code) || d.mentionsAny(names) {
				a.edited[d], grew = true, true
			}
		}
	}
	return a, nil
}

// canBeRenamed is false for what has methods, is one, or runs because of its name.
func (d *decl) canBeRenamed() bool {
	if d.kind == token.TYPE || d.receiver != "" {
		return false
	}
	return !d.runsAtStart() && !d.isBenchmark() && !strings.HasPrefix(d.name(), "Example")
}

func (d *decl) runsAtStart() bool { return d.name() == "init" || d.name() == "TestMain" }

func (d *decl) mentionsAny(names map[string]bool) bool {
	return slices.ContainsFunc(d.code, func(word string) bool { return names[word] })
}

func (a *Additions) editedNames() map[string]bool {
	names := map[string]bool{}
	for d := range a.edited {
		for _, name := range d.names {
			names[name] = name != "_"
		}
	}
	return names
}

// wanted returns the tests and benchmarks to add, and the new declarations that they lead to by name.
func (a *Additions) wanted() map[*decl]bool {
	candidates := slices.DeleteFunc(allDecls(a.files), func(d *decl) bool {
		return a.dropped[d] || a.olds[d] != nil && !a.edited[d]
	})
	wanted, mentioned, declared := map[*decl]bool{}, map[string]bool{}, map[string]bool{}
	isNeeded := func(d *decl) bool {
		switch {
		case d.isTest() || d.isBenchmark():
			return true
		case d.receiver != "":
			return mentioned[d.receiver] || mentioned[d.names[0]]
		case d.runsAtStart():
			// It may fill in a new variable. One that does not could only change what the old tests do.
			return d.mentionsAny(declared)
		}
		return slices.ContainsFunc(d.names, func(name string) bool { return name != "_" && mentioned[name] })
	}
	for grew := true; grew; {
		grew = false
		for _, d := range candidates {
			if wanted[d] || !isNeeded(d) {
				continue
			}
			wanted[d], grew = true, true
			for _, word := range d.code {
				mentioned[word] = true
			}
			for _, name := range d.names {
				declared[name] = d.kind == token.VAR
			}
		}
	}
	return wanted
}

// Files returns the files to add; none if there is nothing. Their names sort last, so the old tests run first.
func (a *Additions) Files() Files {
	wanted, renamed := a.wanted(), a.editedNames()
	files := Files{}
	a.drafts = map[string]*draft[*decl]{}
	for _, f := range a.files {
		if !slices.ContainsFunc(f.decls, func(d *decl) bool { return wanted[d] }) {
			continue
		}
		name := "zz_added_" + f.name
		imports := slices.DeleteFunc(slices.Clone(f.imports), func(spec string) bool { return a.unwanted[[2]string{name, spec}] })
		out := newDraft[*decl](f, imports)
		for _, d := range f.decls {
			if wanted[d] {
				out.add(d, strings.Split(rename(d.text, renamed), "\n")...)
			}
		}
		a.drafts[name], files[name] = out, out.bytes()
	}
	return files
}

// rename adds editedSuffix to the names, except after a dot.
func rename(code string, names map[string]bool) string {
	var out strings.Builder
	done, previous := 0, ""
	scan(code, func(offset int, word string) {
		if names[word] && previous != "." {
			out.WriteString(code[done:offset] + word + editedSuffix)
			done = offset + len(word)
		}
		previous = word
	})
	return out.String() + code[done:]
}

// Drop leaves out what the compiler complains of in the latest Files. It reports false if that is none of it.
func (a *Additions) Drop(complaints []Complaint) bool {
	dropped := false
	for _, c := range complaints {
		out := a.drafts[c.File]
		if out == nil {
			continue
		}
		if spec := out.imports[c.Line]; spec != "" {
			a.unwanted[[2]string{c.File, spec}], dropped = true, true
		} else if d := out.origins[c.Line]; d != nil {
			a.dropped[d], dropped = true, true
		}
	}
	return dropped
}
