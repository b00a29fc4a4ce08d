package compiler

import (
	"bufio"
	"cmp"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pitstop/pitstop/internal/build/gotool"
)

var (
	positioned = regexp.MustCompile(`^(.+?):(\d+):(\d+): `)
	flowStep   = regexp.MustCompile(`^    from (.*) \(([^()]*)\) at (.+?):(\d+)(?::(\d+))?$`)
	escapeHead = regexp.MustCompile(`^(.*) escapes to heap(?: in .*)?:$`)
	leakHead   = regexp.MustCompile(`^parameter (\S+) leaks to \{heap\}.*:$`)
	// From Go 1.27 the copy of a closure that inlining makes has the original's name and this mark.
	copyMark    = regexp.MustCompile(`#[\w+/]{11}=#`)
	instruction = regexp.MustCompile(`^\t0x[0-9a-f]+ (\d+) \((.+?):(\d+)\)\t(\S+)\t?(.*)$`)
)

// messages maps the compiler's one-line messages to kinds. The first group is
// what it is about, and the second, if any, the raw material of the Detail.
var messages = []struct {
	kind    Kind
	pattern *regexp.Regexp
}{
	{Inline, regexp.MustCompile(`^inlining call to (.*)$`)},
	{CanInline, regexp.MustCompile(`^can inline (.*?) with cost (\d+)`)},
	{NoInline, regexp.MustCompile(`^cannot inline (.*?): (.*)$`)},
	{Escape, regexp.MustCompile(`^moved to heap: (.*)()$`)},
	{Leak, regexp.MustCompile(`^leaking param(?: content)?: (\S+)$`)},
	{Devirtualized, regexp.MustCompile(`^(?:partially |PGO )?devirtualizing (?:\w+ call )?(.*) to (.*)$`)},
	{Intrinsic, regexp.MustCompile(`^intrinsic substitution for (\S+)`)},
	{BoundsCheck, regexp.MustCompile(`^Found Is(Slice|)InBounds`)},
	{Escape, regexp.MustCompile(`^(.*) (escapes) to heap$`)},
	{NoEscape, regexp.MustCompile(`^(.*) does not escape$`)},
}

// A site is a value at a position, which ties a chain to its verdict.
type site struct {
	file, about  string
	line, column int
}

// A logParser reads the go command's output, which has a section for each package.
type logParser struct {
	out      Output
	lookup   packageLookup
	assembly func(string) bool

	pkg     *gotool.Package
	section []Decision
	chains  map[site][]Step
	open    *site // the chain that the next steps belong to
	funcs   map[string]bool
	inFunc  bool
}

func parse(r io.Reader, lookup packageLookup, assembly func(string) bool) (*Output, error) {
	p := &logParser{out: Output{bodies: map[body]Decision{}}, lookup: lookup, assembly: assembly, chains: map[site][]Step{}, funcs: map[string]bool{}}
	for lines := bufio.NewReader(r); ; {
		line, err := lines.ReadString('\n')
		p.line(strings.TrimRight(line, "\r\n"))
		if err == io.EOF {
			p.endSection()
			return &p.out, nil
		} else if err != nil {
			return nil, err
		}
	}
}

func (p *logParser) line(line string) {
	if header, ok := strings.CutPrefix(line, "# "); ok {
		p.endSection()
		path, _, _ := strings.Cut(header, " ")
		p.pkg = cmp.Or(p.lookup(path), p.lookup(strings.TrimSuffix(path, "_test")))
		return
	}
	if strings.HasPrefix(line, "\t") {
		p.instruction(line)
		return
	}
	p.inFunc = false
	if p.pkg == nil && !strings.Contains(line, " inline ") {
		return
	}
	if m := positioned.FindStringSubmatch(line); m != nil {
		p.message(site{file: m[1], line: atoi(m[2]), column: atoi(m[3])}, copyMark.ReplaceAllString(line[len(m[0]):], ""))
	}
}

func (p *logParser) message(at site, text string) {
	if strings.HasPrefix(text, "  ") {
		if m := flowStep.FindStringSubmatch(text); m != nil && p.open != nil {
			p.chains[*p.open] = append(p.chains[*p.open], Step{Expr: m[1], Why: m[2], File: m[3], Line: atoi(m[4]), Column: atoi(m[5])})
		}
		return
	}
	p.open = nil
	if strings.HasSuffix(text, ":") {
		for _, head := range []*regexp.Regexp{leakHead, escapeHead} {
			// A value may escape in several ways. The first is enough.
			if m := head.FindStringSubmatch(text); m != nil {
				at.about = m[1]
				if p.chains[at] == nil {
					p.open = &at
				}
				return
			}
		}
	}
	for _, message := range messages {
		if m := message.pattern.FindStringSubmatch(text); m != nil {
			at.about = m[1]
			d := Decision{Kind: message.kind, File: at.file, Line: at.line, Column: at.column, About: strings.Clone(m[1])}
			if len(m) > 2 {
				d.Detail = strings.Clone(m[2])
			}
			if d.Kind == Escape || d.Kind == Leak {
				d.Chain = slices.Clone(p.chains[at])
			}
			if d.Kind == CanInline || d.Kind == NoInline {
				p.out.noteBody(d)
			}
			if p.pkg != nil {
				p.section = append(p.section, d)
			}
			return
		}
	}
}

// endSection makes a package's paths absolute. The go command writes its
// folder relative to wherever the build that filled the cache was started.
func (p *logParser) endSection() {
	var names []string
	if p.pkg != nil {
		names = p.pkg.AllGoFiles()
	}
	short := ""
	for _, d := range p.section {
		dir, name := filepath.Split(d.File)
		if filepath.IsAbs(d.File) || dir == "" || !slices.Contains(names, name) {
			continue
		}
		if short == "" || len(dir) < len(short) {
			short = dir
		}
	}
	absolute := func(file string) string {
		if rest, ok := strings.CutPrefix(file, short); ok && !filepath.IsAbs(file) {
			return filepath.Join(p.pkg.Dir, rest)
		}
		return filepath.Clean(file)
	}
	for _, d := range p.section {
		if strings.HasPrefix(d.File, "<") {
			continue // <autogenerated>
		}
		d.File = absolute(d.File)
		for i := range d.Chain {
			d.Chain[i].File = absolute(d.Chain[i].File)
		}
		p.out.Decisions = append(p.out.Decisions, d)
	}
	p.section, p.open, p.inFunc = nil, nil, false
	clear(p.chains)
}

func (p *logParser) instruction(line string) {
	if p.assembly == nil || !p.inFunc && !strings.Contains(line, "\tTEXT\t") {
		return
	}
	m := instruction.FindStringSubmatch(line)
	if m == nil || !p.inFunc && m[4] != "TEXT" {
		return
	}
	switch op, args := m[4], m[5]; op {
	case "PCDATA", "FUNCDATA":
	case "TEXT":
		name, _, _ := strings.Cut(args, "(SB)")
		file := filepath.Clean(m[2])
		// A wrapper is the compiler's own; a package under test is compiled twice.
		p.inFunc = p.assembly(file) && !strings.Contains(args, "WRAPPER") && !p.funcs[name]
		if p.inFunc {
			p.funcs[name] = true
			p.out.Funcs = append(p.out.Funcs, Func{Name: name, File: file, Line: atoi(m[3])})
		}
	default:
		f := &p.out.Funcs[len(p.out.Funcs)-1]
		in := Instruction{Line: atoi(m[3]), Offset: atoi(m[1]), Op: op, Args: args}
		if filepath.Clean(m[2]) != f.File {
			in.Line = f.Line
		}
		f.Instructions = append(f.Instructions, in)
	}
}

func atoi(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}

func byPosition(a, b Decision) int {
	return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column)
}
