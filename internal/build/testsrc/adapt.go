package testsrc

import (
	"cmp"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// An Adapter makes old tests compile against new code, with as few of the
// change's edits to them as it can. An edit that the compiler does not ask for,
// such as a smaller input for a benchmark, is not taken.
//
//	for {
//		output := compile(a.Files())
//		if output == "" || !a.Mend(Complaints(output)) { break }
//	}
type Adapter struct {
	units []*unit
	// drafts holds the files as Files last gave them, by name.
	drafts map[string]*draft[origin]
	// unwanted holds the imports that the compiler refused, as file name and import.
	unwanted map[[2]string]bool
}

// A unit is one declaration on both sides. old or new is nil on a side that lacks it.
type unit struct {
	old, new           *decl
	oldLines, newLines []string
	hunks              []*hunk
}

// A hunk is an edit that can be taken by itself.
type hunk struct {
	lcs.Diff
	taken bool
}

// An origin is where a line comes from. hunk is nil for one that both sides have.
type origin struct {
	unit *unit
	hunk *hunk
}

// NewAdapter starts from the old files. It fails if a file has a syntax error.
func NewAdapter(old, new Files) (*Adapter, error) {
	before, err := parse(old)
	if err != nil {
		return nil, err
	}
	after, err := parse(new)
	if err != nil {
		return nil, err
	}
	a := &Adapter{unwanted: map[[2]string]bool{}}
	olds, news := match(before, after), map[*decl]*decl{}
	for d, old := range olds {
		news[old] = d
	}
	for _, d := range allDecls(before) {
		a.units = append(a.units, newUnit(d, news[d]))
	}
	for _, d := range allDecls(after) {
		if olds[d] == nil {
			a.units = append(a.units, newUnit(nil, d))
		}
	}
	return a, nil
}

func newUnit(old, new *decl) *unit {
	u := &unit{old: old, new: new}
	if old != nil {
		u.oldLines = strings.Split(old.text, "\n")
	}
	if new != nil {
		u.newLines = strings.Split(new.text, "\n")
	}
	depth := 0
	for _, diff := range splitByLine(lcs.DiffLines(u.oldLines, u.newLines)) {
		// An edit that opens a bracket is of no use without the one that closes it.
		if depth == 0 {
			u.hunks = append(u.hunks, &hunk{Diff: diff})
		}
		last := u.hunks[len(u.hunks)-1]
		last.End, last.ReplEnd = diff.End, diff.ReplEnd
		depth += opened(u.newLines[diff.ReplStart:diff.ReplEnd]) - opened(u.oldLines[diff.Start:diff.End])
	}
	return u
}

// splitByLine cuts each edit that replaces some lines with as many.
func splitByLine(diffs []lcs.Diff) []lcs.Diff {
	var split []lcs.Diff
	for _, d := range diffs {
		if d.End-d.Start != d.ReplEnd-d.ReplStart {
			split = append(split, d)
			continue
		}
		for i := range d.End - d.Start {
			split = append(split, lcs.Diff{Start: d.Start + i, End: d.Start + i + 1, ReplStart: d.ReplStart + i, ReplEnd: d.ReplStart + i + 1})
		}
	}
	return split
}

// opened is how many more brackets some lines open than they close.
func opened(lines []string) int {
	n := 0
	for _, word := range tokens(strings.Join(lines, "\n")) {
		switch word {
		case "(", "[", "{":
			n++
		case ")", "]", "}":
			n--
		}
	}
	return n
}

func (u *unit) either() *decl { return cmp.Or(u.old, u.new) }

func (u *unit) isAdapted() bool {
	return slices.ContainsFunc(u.hunks, func(h *hunk) bool { return h.taken })
}

// write gives the unit's lines, with the edits that have been taken.
func (u *unit) write(add func(origin, ...string)) {
	done := 0
	for _, h := range u.hunks {
		add(origin{u, nil}, u.oldLines[done:h.Start]...)
		if h.taken {
			add(origin{u, h}, u.newLines[h.ReplStart:h.ReplEnd]...)
		} else {
			add(origin{u, h}, u.oldLines[h.Start:h.End]...)
		}
		done = h.End
	}
	add(origin{u, nil}, u.oldLines[done:]...)
}

// fileName is where the unit goes. A new one gets a new file, since the old file of that name may be of another package.
func (u *unit) fileName() string {
	if u.old == nil {
		return "needed_" + u.new.file.name
	}
	return u.old.file.name
}

// Files returns the files that are no longer as the old side has them.
func (a *Adapter) Files() Files {
	byFile := map[string][]*unit{}
	for _, u := range a.units {
		byFile[u.fileName()] = append(byFile[u.fileName()], u)
	}
	files := Files{}
	a.drafts = map[string]*draft[origin]{}
	for name, units := range byFile {
		if !slices.ContainsFunc(units, (*unit).isAdapted) {
			continue
		}
		d := newDraft[origin](units[0].either().file, a.imports(name, units))
		for _, u := range units {
			u.write(d.add)
		}
		a.drafts[name], files[name] = d, d.bytes()
	}
	return files
}

// imports lists what a file may need. The compiler says which of them it does not.
func (a *Adapter) imports(name string, units []*unit) []string {
	var specs []string
	if old := units[0].old; old != nil {
		specs = slices.Clone(old.file.imports)
	}
	for _, u := range units {
		if u.new == nil || !u.isAdapted() {
			continue
		}
		for _, spec := range u.new.file.imports {
			// A blank import is there for its init, and no test needs that to compile.
			if !slices.Contains(specs, spec) && !strings.HasPrefix(spec, "_") {
				specs = append(specs, spec)
			}
		}
	}
	return slices.DeleteFunc(specs, func(spec string) bool { return a.unwanted[[2]string{name, spec}] })
}

// Mend takes the edits that may answer complaints about the latest Files. It reports false if there are none.
func (a *Adapter) Mend(complaints []Complaint) bool {
	var take []*hunk
	droppedImport := false
	mending := map[*unit][]string{} // the variables that the lines to be mended assign
	for _, c := range complaints {
		if d := a.drafts[c.File]; d != nil && d.imports[c.Line] != "" {
			// Of two imports with one name, the first is the old file's.
			if !strings.Contains(c.Message, "other declaration") {
				a.unwanted[[2]string{c.File, d.imports[c.Line]}], droppedImport = true, true
			}
			continue
		}
		from, line := a.locate(c)
		if from.unit == nil {
			continue
		}
		// A line that uses the result of one that is being mended may be right afterwards.
		code := tokens(line)
		assigned := code[:max(slices.Index(code, ":="), slices.Index(code, "="), 0)]
		if len(assigned) == 0 && slices.ContainsFunc(code, func(word string) bool { return slices.Contains(mending[from.unit], word) }) {
			continue
		}
		if hunks := a.remedy(from, line, c.Message); len(hunks) > 0 {
			take, mending[from.unit] = append(take, hunks...), append(mending[from.unit], slices.DeleteFunc(assigned, isNoName)...)
		}
	}
	for _, h := range take {
		h.taken = true
	}
	if len(take) > 0 && !droppedImport {
		clear(a.unwanted) // the new lines may need one of them
	}
	return droppedImport || len(take) > 0
}

func isNoName(word string) bool { return word == "_" || !token.IsIdentifier(word) }

// locate returns the origin and the text of the line that a complaint is about.
func (a *Adapter) locate(c Complaint) (origin, string) {
	if d := a.drafts[c.File]; d != nil {
		if from, ok := d.origins[c.Line]; ok {
			return from, d.lines[c.Line-1]
		}
		return origin{}, ""
	}
	for _, u := range a.units {
		if u.old == nil || u.old.file.name != c.File {
			continue
		}
		i := c.Line - u.old.firstLine
		if i < 0 || i >= len(u.oldLines) {
			continue
		}
		// The first line is the rest of the one on which the declaration before it ends.
		if i == 0 && len(tokens(u.oldLines[0])) == 0 {
			continue
		}
		for _, h := range u.hunks {
			if h.Start <= i && i < h.End {
				return origin{u, h}, u.oldLines[i]
			}
		}
		return origin{u, nil}, u.oldLines[i]
	}
	return origin{}, ""
}

var identifier = regexp.MustCompile(`[\pL_][\pL\pN_]*`)

// remedy returns the fewest edits that may mend a line, trying the nearest first.
func (a *Adapter) remedy(from origin, line, message string) []*hunk {
	if from.hunk != nil && !from.hunk.taken {
		return []*hunk{from.hunk}
	}
	u := from.unit
	inMessage, inLine := identifier.FindAllString(message, -1), identifier.FindAllString(line, -1)
	named := slices.DeleteFunc(slices.Clone(inMessage), func(word string) bool { return !slices.Contains(inLine, word) })
	for _, hunks := range [][]*hunk{
		u.declaring(named),
		a.firstEditsOf(inMessage, u),
		u.declaring(inLine),
		a.firstEditsOf(inLine, u),
		u.untaken(),
		a.firstEditsOf(u.either().code, u),
	} {
		if len(hunks) > 0 {
			return hunks
		}
	}
	return nil
}

func (u *unit) untaken() []*hunk {
	return slices.DeleteFunc(slices.Clone(u.hunks), func(h *hunk) bool { return h.taken })
}

// declaring returns the unit's other edits that have a line which starts with one
// of the words, or declares it. That is how a variable or a field comes to be.
func (u *unit) declaring(words []string) []*hunk {
	declares := func(line string) bool {
		code := tokens(line)
		if len(code) > 0 && slices.Contains([]string{"var", "const", "type"}, code[0]) {
			code = code[1:]
		}
		end := max(slices.Index(code, ":="), min(len(code), 1))
		return slices.ContainsFunc(code[:end], func(word string) bool { return slices.Contains(words, word) })
	}
	return slices.DeleteFunc(u.untaken(), func(h *hunk) bool {
		return !slices.ContainsFunc(u.newLines[h.ReplStart:h.ReplEnd], declares)
	})
}

// firstEditsOf returns the next edit of each other declaration that the words name. A signature comes first.
func (a *Adapter) firstEditsOf(words []string, except *unit) []*hunk {
	var hunks []*hunk
	for _, u := range a.units {
		if u == except || u.new == nil || !u.new.declaresAny(words) {
			continue
		}
		if rest := u.untaken(); len(rest) > 0 {
			hunks = append(hunks, rest[0])
		}
	}
	return hunks
}
