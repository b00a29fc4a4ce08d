package show

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/output/stacks"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// list returns the lines of the functions that opts.List names, in each profile that has them.
func list(r *report.Report, picks []pick, opts Options) ([]report.Breakdown, error) {
	sets := make([]*stacks.Set, len(picks))
	for i, p := range picks {
		sets[i] = p.set()
	}
	wanted := funcMatcher(opts.List, sets)
	var breakdowns []report.Breakdown
	for i, set := range sets {
		b := breakDown(picks[i], set, wanted, cmp.Or(opts.Sort, "cum"), opts.limit(listedFuncs))
		b.Functions = withLines(b.Functions, set, r.Sources)
		if len(b.Functions) > 0 {
			breakdowns = append(breakdowns, b)
		}
	}
	if len(breakdowns) == 0 {
		var names []string
		for _, f := range breakDown(picks[0], sets[0], anyFunc, "", listedFuncs).Functions {
			names = append(names, f.Name)
		}
		return nil, problem.New("no function with samples matches -list %s", problem.Quote(opts.List)).
			Showing(strings.Join(names, "\n")).Advise("These cost most; -top -v lists them all.")
	}
	return breakdowns, nil
}

func anyFunc(stacks.Func) bool { return true }

// funcMatcher takes a whole name to mean that function and its closures, the
// user's before a library's. Anything else matches wherever it occurs.
func funcMatcher(pattern string, sets []*stacks.Set) func(stacks.Func) bool {
	whole := strings.ReplaceAll(pattern, "[...]", "")
	named := func(f stacks.Func) bool {
		name := strings.ReplaceAll(profile.Enclosing(f.Name), "[...]", "")
		return name == whole || strings.HasSuffix(name, "."+whole) || strings.HasSuffix(name, "/"+whole)
	}
	own := func(f stacks.Func) bool { return f.Kind == stacks.Own && named(f) }
	for _, wanted := range []func(stacks.Func) bool{own, named} {
		if slices.ContainsFunc(sets, func(s *stacks.Set) bool { return slices.ContainsFunc(s.Funcs, wanted) }) {
			return wanted
		}
	}
	matches := matcher(pattern)
	return func(f stacks.Func) bool { return matches(f.Name) }
}

// withLines adds the lines. In a difference, a function whose file changed is
// listed once for each text, since their line numbers cannot be matched.
func withLines(funcs []report.FunctionCost, set *stacks.Set, sources map[string]string) []report.FunctionCost {
	type text struct{ fn, source string }
	tallies := map[text]map[int]stacks.Tally{}
	paths := map[text]string{}
	for i, t := range set.ByLine() {
		line := set.Lines[i]
		key := text{set.Funcs[line.Func].Name, line.Source}
		if t.Cumulative.Weight() == 0 {
			continue
		}
		if tallies[key] == nil {
			tallies[key], paths[key] = map[int]stacks.Tally{}, line.Path
		}
		t.Add(tallies[key][line.Number])
		tallies[key][line.Number] = t
	}
	var listed []report.FunctionCost
	for _, f := range funcs {
		first := len(listed)
		for key, byLine := range tallies {
			if key.fn == f.Name {
				f.File, f.Lines = cmp.Or(key.source, paths[key]), linesOf(byLine, sources[key.source])
				listed = append(listed, f)
			}
		}
		slices.SortFunc(listed[first:], func(a, b report.FunctionCost) int { return cmp.Compare(a.File, b.File) })
	}
	return listed
}

// linesOf returns the whole function where there is source, and else the lines that have a cost.
func linesOf(byLine map[int]stacks.Tally, source string) []report.ListedLine {
	numbers := slices.Sorted(maps.Keys(byLine))
	first, last := extent(source, numbers[0], numbers[len(numbers)-1])
	for n := first; n <= last; n++ {
		numbers = append(numbers, n)
	}
	slices.Sort(numbers)
	texts := strings.Split(source, "\n")
	var lines []report.ListedLine
	for _, n := range slices.Compact(numbers) {
		line := report.ListedLine{Line: n, Costs: costsOf(byLine[n])}
		if 1 <= n && n <= len(texts) {
			line.Text = strings.TrimSuffix(texts[n-1], "\r")
		}
		lines = append(lines, line)
	}
	return lines
}

// extent returns the lines of the innermost function that holds from and to, or an empty range.
func extent(source string, from, to int) (first, last int) {
	files := token.NewFileSet()
	file, _ := parser.ParseFile(files, "", source, parser.SkipObjectResolution)
	first = 1
	for node := range ast.Preorder(file) {
		switch node.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			start, end := files.PositionFor(node.Pos(), false).Line, files.PositionFor(node.End(), false).Line
			holds := start <= from && to <= end
			// A closure of one line is listed with the function around it.
			if holds && (last == 0 || start < end) {
				first, last = start, end
			}
		}
	}
	return first, last
}
