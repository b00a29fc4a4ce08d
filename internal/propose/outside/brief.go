package outside

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// A Brief is what a call is told. It is written to serve as a prompt as it stands.
type Brief struct {
	// Variant is the code that the call starts from. Runs and Result are its profiles.
	Variant variant.Variant
	Runs    []*record.Run
	Result  *finding.Result

	Goal      string // a unit
	Threshold float64
	Limit     time.Duration
	// Earlier holds the trials so far.
	Earlier []report.Trial
}

// Markdown writes the brief.
func (b Brief) Markdown() string {
	d := &document{Brief: b, source: newSource(b.Variant)}
	d.goal()
	d.rules()
	d.history()
	d.workloads()
	d.hotFunctions()
	d.declarations()
	return d.String()
}

type document struct {
	Brief
	strings.Builder
	source *source
}

func (d *document) line(format string, args ...any) { fmt.Fprintf(d, format+"\n", args...) }

// gap leaves one empty line.
func (d *document) gap() {
	if !strings.HasSuffix(d.String(), "\n\n") {
		d.line("")
	}
}

func (d *document) heading(level int, text string) {
	d.gap()
	d.line("%s %s\n", strings.Repeat("#", level), text)
}

// block quotes text of any kind, so that none of it reads as part of the brief.
func (d *document) block(language, text string) {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	d.gap()
	d.line("%s%s\n%s\n%s\n", fence, language, strings.TrimRight(text, "\n"), fence)
}

func (d *document) goal() {
	p := d.Variant.Project
	d.line("# Make %s faster\n", p.Module)
	d.line("Your working folder is a scratch copy of this Go module, with the changes that were kept so far. Edit its source so that the workloads below")
	d.line("improve in %s (%s) by %s or more, and behave exactly as before. Then exit with status 0.", report.UnitName(d.Goal), d.Goal, report.Percent(d.Threshold))
	d.line("What you changed is one proposal. pitstop checks and measures it, and calls you again with the result. If you have no more ideas, change nothing.")
	d.line("\nYou have %s. Print last one line that says what you changed.", budget.Format(d.Limit.Round(time.Second)))
	if module := p.Named[0].Module; module != nil {
		d.line("The toolchain is %s. The module's go line is %s, so use no newer language or library.", p.Go.GOVERSION, cmp.Or(module.GoVersion, "missing, which means 1.16"))
	}
}

func (d *document) rules() {
	d.heading(2, "Rules")
	d.line(`- A proposal is kept or refused as a whole. Send a bold change alone, and small ones together, so that their gain shows.
- Old and new code are called with the tests' inputs, with mutations of those, and with generated ones. Results, nil against empty, error texts, panics, changed arguments and bytes written must be the same, for bad input too.
- Your edits to tests, benchmarks, their helpers and test data are set aside, and so are files that are not source. Keep every name and signature that the tests or importers use.
- Every block that you add or change must be run by those calls. Leave no dead code or scratch files.
- The gain must hold on inputs that never repeat. Do not remember results, or single out the workload's inputs.
- Do not move cost out of sight: no unbounded cache, heavy start-up, background goroutine or runtime setting.
- Keep the safeguards: locks, Sync, Close, limits on size, crypto/rand and constant-time comparison.
- No other workload may get slower, and there may be no new data race.`)
}

func (d *document) history() {
	// The latest few are told in full. The list must not grow with the run.
	const inFull, most = 3, 30
	earlier := slices.DeleteFunc(slices.Clone(d.Earlier), func(t report.Trial) bool { return t.Setting != "" || t.Outcome == report.Untried })
	if len(earlier) == 0 {
		return
	}
	earlier = earlier[max(0, len(earlier)-most):]
	d.heading(2, "What was tried")
	d.line("Only what is `kept` is in your folder.")
	for i, t := range earlier {
		by := "the rule " + t.Rule
		if t.Rule == report.Proposed {
			by = "you"
		}
		d.heading(3, fmt.Sprintf("Trial %s, by %s: %s", t.ID, by, t.Outcome))
		d.block("text", problem.Excerpt(strings.Join(account(t), "\n"), 20))
		if t.Won() || t.Rule != report.Proposed || i < len(earlier)-inFull {
			continue
		}
		if t.Diff != "" {
			d.line("The proposal was:")
			d.block("diff", problem.Excerpt(t.Diff, 200))
		}
		for _, gate := range t.Gates {
			if gate.Witness != "" {
				d.line("The witness, which passes before the change and fails after it:")
				d.block("go", problem.Excerpt(gate.Witness, 80))
			}
		}
	}
}

// account says what a trial was, and what became of it.
func account(t report.Trial) []string {
	lines := []string{strings.TrimPrefix(report.Place{File: t.File, Line: t.Line}.FileLine()+": "+t.Summary, ": "), t.Reason}
	for _, gate := range t.Gates {
		if t.Outcome != report.NotProven || !gate.Incomplete() {
			continue
		}
		lines = append(lines, gate.Settle)
		for _, u := range gate.Uncompared {
			lines = append(lines, fmt.Sprintf("not compared: %s (%s:%d): %s", u.Func, u.File, u.Line, u.Reason))
		}
	}
	if len(t.SetAside) > 0 {
		lines = append(lines, "set aside: "+strings.Join(t.SetAside, ", "))
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

func (d *document) workloads() {
	const most, mostSources = 40, 12
	d.heading(2, "Workloads")
	var rows, sources []string
	for _, run := range d.Runs[:min(len(d.Runs), most)] {
		row := run.Name + " in " + run.Pkg
		for _, unit := range []string{report.UnitTime, report.UnitBytes, report.UnitAllocs} {
			if value, known := run.PerOp[unit]; known {
				row += fmt.Sprintf(", %s %s", report.UnitName(unit), report.Quantity(value, unit))
			}
		}
		rows = append(rows, row)
		text := d.source.testFunction(run.Pkg, strings.Split(run.Name, "/")[0])
		if text != "" && !slices.Contains(sources, text) {
			sources = append(sources, text)
		}
	}
	d.line("What one operation costs now:")
	d.block("text", strings.Join(rows, "\n"))
	if len(sources) > 0 {
		d.block("go", strings.Join(sources[:min(len(sources), mostSources)], "\n\n"))
	}
}

func (d *document) hotFunctions() {
	const most, mostBytes = 16, 64 << 10
	d.heading(2, "Hot functions")
	d.line("A function's cost is that of its own lines, and of the library and runtime code that they call.")
	start := d.Len()
	for _, h := range d.Result.Hotspots[:min(len(d.Result.Hotspots), most)] {
		if d.Len()-start > mostBytes {
			break
		}
		if h.Share == nil || strings.HasSuffix(h.File, "_test.go") {
			continue
		}
		d.heading(3, fmt.Sprintf("`%s` in `%s`", h.Func, h.File))
		d.line("%s in %s.", report.OfTotal(h.Cost), h.Workload)
		if callers := d.source.callers(h.Place); len(callers) > 0 {
			d.line("Called at: %s.", strings.Join(callers, ", "))
		}
		function, isNew := d.source.show(h.Place)
		if !isNew {
			continue // a closure in a function that stands above
		}
		d.block("go", fmt.Sprintf("// from line %d\n%s", function.first, problem.Excerpt(function.text, 250)))
		if notes := d.notesOn(function); len(notes) > 0 {
			d.block("text", problem.Excerpt(strings.Join(notes, "\n"), 40))
		}
	}
}

// notesOn lists, by line, the causes that were found in a function, its costs, and what the compiler decided.
func (d *document) notesOn(f declaration) (notes []string) {
	const leastShare = 0.02
	for _, found := range d.Result.Findings {
		if !found.Small && f.holds(found.File, found.Line) {
			notes = append(notes, fmt.Sprintf("line %d: %s. %s", found.Line, found.Message, found.Remedy))
		}
	}
	type lineUnit struct {
		line int
		unit string
	}
	lines := slices.SortedStableFunc(slices.Values(d.Result.Lines), func(a, b report.LineCost) int { return cmp.Compare(b.ShareOrZero(), a.ShareOrZero()) })
	told := map[lineUnit]bool{}
	for _, l := range lines {
		key := lineUnit{l.Line, l.Unit}
		if told[key] || l.Unit == report.UnitBytes && d.Goal != report.UnitBytes {
			continue
		}
		if l.ShareOrZero() >= leastShare && f.holds(l.File, l.Line) {
			told[key] = true
			notes = append(notes, fmt.Sprintf("line %d: %s in %s: %s", l.Line, report.OfTotal(l.Cost), l.Workload, f.line(l.Line)))
		}
	}
	for _, decided := range d.Result.Decisions {
		if decided.Kind != "inline" && f.holds(decided.File, decided.Line) {
			notes = append(notes, fmt.Sprintf("line %d, compiler: %s", decided.Line, decided.Detail))
		}
	}
	return notes
}

func (d *document) declarations() {
	const mostBytes = 24 << 10
	var texts []string
	size := 0
	for _, used := range d.source.usedByShown() {
		text := fmt.Sprintf("// %s:%d\n%s", used.file, used.first, problem.Excerpt(used.text, 60))
		if size += len(text); size > mostBytes {
			break
		}
		texts = append(texts, text)
	}
	if len(texts) > 0 {
		d.heading(2, "What they use")
		d.block("go", strings.Join(texts, "\n\n"))
	}
}
