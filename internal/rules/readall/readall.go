// Package readall is the cause read-all.
package readall

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/analysis"
	"github.com/pitstop/pitstop/internal/rule"
)

// Rule describes the cause.
var Rule = rule.New(rule.Rule{
	ID:     "read-all",
	Area:   "I/O",
	Title:  "reading a whole stream into memory only to pass it on",
	Why:    "The buffer is as large as the input, is copied as it grows, and is then read once and thrown away.",
	Remedy: "Stream it: io.Copy into the hash or the writer, or hand over the reader itself.",
	Before: "data, err := io.ReadAll(r)\nif err != nil {\n\treturn 0, err\n}\nreturn crc32.ChecksumIEEE(data), nil",
	After:  "h := crc32.NewIEEE()\n_, err := io.Copy(h, r)\nif err != nil {\n\treturn 0, err\n}\nreturn h.Sum32(), nil",
	HoldsBack: []string{
		"Safe only where the bytes are hashed, counted or dropped. An unknown reader's WriteTo method is kept out of it.",
		"Graded review for a writer or a parser, which now gets part of the input before a read error shows.",
		"No edit for lines, since a Scanner differs on long lines and CRLF. No finding for json.Unmarshal: a Decoder buffers the value too.",
	},
}, find)

// A reading is data, err := io.ReadAll(r), or the same with os.ReadFile.
type reading struct {
	*rule.Pass
	call    *ast.CallExpr
	stmt    *ast.AssignStmt
	isFile  bool
	lengths []*ast.CallExpr // the uses in len(data)
	uses    []ast.Expr      // the others, with any conversion to a string
}

func find(p *rule.Pass) {
	for call := range analysis.InFuncs[*ast.CallExpr](p.Package) {
		name := p.Called(call)
		r := reading{Pass: p, call: call, isFile: name == "os.ReadFile" || name == "io/ioutil.ReadFile"}
		readsAll := r.isFile || name == "io.ReadAll" || name == "io/ioutil.ReadAll"
		if !readsAll || !r.follow() {
			continue
		}
		site := rule.Site{Node: call, Costs: []rule.Cost{p.Cost(call, name, "io.ReadAll", "os.ReadFile")}}
		switch {
		case !slices.ContainsFunc(r.uses, func(e ast.Expr) bool { return r.digestOf(e) == nil }):
			site.Fixes = []*rule.Draft{r.digest()}
		case len(r.uses) > 1:
			continue
		case r.countedByte() != "":
			site.Fixes = []*rule.Draft{r.count()}
		case r.write() != nil:
			site.Fixes = []*rule.Draft{r.copy(r.write())}
		case r.rereader() != nil:
			site.Fixes = []*rule.Draft{r.handOver(r.rereader())}
		case r.walksLines():
			site.Title, site.Remedy = "reading a whole stream into memory only to loop over its lines", "Read a line at a time, with a bufio.Reader or a bufio.Scanner."
			site.Withheld = "a Scanner treats long lines, CRLF and the last line differently"
		case r.Called(r.Parent(r.uses[0])) == "os.WriteFile":
			site.Withheld = "a failed read would leave half a file"
		default:
			continue
		}
		p.Found(site)
	}
}

// follow finds the uses of the bytes, and reports whether it knows them all.
func (r *reading) follow() bool {
	if r.stmt, _ = r.Parent(r.call).(*ast.AssignStmt); r.stmt == nil || len(r.stmt.Lhs) != 2 {
		return false
	}
	if analysis.Blank(r.stmt.Lhs[0]) {
		return true
	}
	v := r.Var(r.stmt.Lhs[0])
	if v == nil || r.Def(v) != r.stmt.Lhs[0] || r.Reassigned(v) || r.Captured(v) {
		return false
	}
	for _, id := range r.Uses(v) {
		switch call, name := r.Call(r.Parent(id)); {
		case name == "len":
			r.lengths = append(r.lengths, call)
		case call != nil && r.Converted(call) != nil && r.IsBasic(call, types.IsString):
			r.uses = append(r.uses, call)
		default:
			r.uses = append(r.uses, id)
		}
	}
	return true
}

func (r *reading) walksLines() bool {
	split, name := r.Call(r.Parent(r.uses[0]))
	_, fn, _ := strings.Cut(name, ".")
	if !strings.HasPrefix(fn, "Split") && !strings.HasPrefix(fn, "Fields") && fn != "Lines" {
		return false
	}
	var parts ast.Expr = split
	if v := r.Target(split); v != nil && len(r.Uses(v)) == 1 {
		parts = r.Uses(v)[0]
	}
	return analysis.Is[*ast.RangeStmt](r.Parent(parts))
}

const streamFile = `// NAME copies the named file to w.
func NAME(w @io.Writer, name @.string) (@.int64, @.error) {
	f, err := @os.Open(name)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return @io.Copy(w, f)
}`

// copying returns the call that streams the input to a writer.
func (r *reading) copying(d *rule.Draft, to string, exact bool) string {
	source := r.call.Args[0]
	if r.isFile {
		return d.Helper("streamFile", streamFile) + "(" + to + ", " + r.Text(source) + ")"
	}
	from := r.Text(source)
	if exact && r.mayWriteItself(source) {
		from = "struct{ " + d.Qualify("io", "Reader") + " }{" + from + "}"
	}
	return d.Qualify("io", "Copy") + "(" + to + ", " + from + ")"
}

// mayWriteItself reports whether io.Copy might pass over a Read method of the
// user's, for a WriteTo that the type has only by embedding another reader.
func (r *reading) mayWriteItself(source ast.Expr) bool {
	t := r.TypeOf(source)
	if sel, ok := ast.Unparen(source).(*ast.SelectorExpr); ok && analysis.TypeName(r.TypeOf(sel.X)) == "net/http.Response" || r.Inert(source) {
		return false
	}
	if types.IsInterface(t) {
		return r.Called(r.Source(source)) != "io.LimitReader"
	}
	return analysis.TypeName(t) != "os.File" && analysis.HasMethod(t, "WriteTo")
}

// size returns what to call the number of bytes, and makes each len use it.
func (r *reading) size(d *rule.Draft, at ast.Stmt) string {
	if len(r.lengths) == 0 {
		return "_"
	}
	name := r.LocalName(at, "size", "copied")
	for _, length := range r.lengths {
		if outer, _ := r.Call(r.Parent(length)); outer != nil && r.Converted(outer) != nil && r.IsExactly(outer, types.Int64) {
			d.Replace(outer, name)
		} else if r.Lookup(length.Pos(), "int") == types.Universe.Lookup("int") {
			d.Replace(length, "int("+name+")")
		} else {
			d.Refuse("the code redefines int")
		}
	}
	return name
}

// restate returns the reading's statement with another first variable and call.
func (r *reading) restate(first, call string) string {
	operator := " = "
	err, ok := r.stmt.Lhs[1].(*ast.Ident)
	declaresError := ok && !analysis.Blank(err) && r.TypesInfo.Defs[err] != nil
	if first != "_" || declaresError {
		operator = " := "
	}
	return first + ", " + r.Text(r.stmt.Lhs[1]) + operator + call
}
