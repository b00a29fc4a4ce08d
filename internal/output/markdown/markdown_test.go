package markdown_test

import (
	"bytes"
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/pitstop/pitstop/internal/output/markdown"
	"github.com/pitstop/pitstop/internal/report"
)

func row(name string, ratio float64, verdict report.Verdict) report.Comparison {
	return report.Comparison{
		Name: name, Unit: report.UnitTime, Old: 1e-6, New: 1e-6 * ratio, NOld: 12, NNew: 12, Paired: true,
		Ratio: &ratio, Low: new(ratio * 0.98), High: new(ratio * 1.02), Verdict: verdict,
	}
}

// full returns a report with n of everything, and with text wherever a user's own words can stand.
func full(n int, text string) *report.Report {
	r := report.New("tune")
	r.Verdict, r.Summary, r.Error, r.Patch = report.Refused, text, text, text
	r.Run, r.Options = &report.Run{ID: text}, &report.Options{Old: text, New: text}
	r.Calls, r.Production, r.Shown = &report.Calls{Note: text}, &report.Production{Profile: text, Unit: text, EstimatedSaving: 0.1}, &report.Shown{}
	r.Sources[text] = text
	place, cost := report.Place{Func: text, File: text, Line: 1}, report.Cost{Share: new(0.5), Unit: text, Workload: text}
	for i := range n {
		gates := []report.Gate{{Gate: text, Status: report.Failed, Detail: text, Witness: text, Settle: text}, {Gate: text, Status: report.Passed, Detail: text}}
		doubtful := row(text, 1, report.Inconclusive)
		doubtful.Unit, doubtful.Note, doubtful.Method = text, text, report.Method(text)
		r.Comparisons = append(r.Comparisons, row(text, 2, report.Worse), doubtful)
		r.Gates, r.Against, r.Warnings = append(r.Gates, gates...), append(r.Against, text), append(r.Warnings, text)
		r.Uncompared = append(r.Uncompared, report.Uncompared{Func: text, File: text, Reason: text})
		r.Shifts = append(r.Shifts, report.Shift{Place: place, Workload: fmt.Sprint(text, i), Unit: text, New: 1}, report.Shift{Place: place, Detail: text})
		r.Findings = append(r.Findings, report.Finding{Cause: text, Place: place, Cost: cost, Message: text, Remedy: text})
		r.Hotspots = append(r.Hotspots, report.Hotspot{Place: place, Cost: cost})
		r.Trials = append(r.Trials, report.Trial{ID: text, Rule: report.Proposed, File: text, Outcome: report.Outcome(text), Reason: text, Next: text, Diff: text, Output: text, Gates: gates})
		r.Evidence = append(r.Evidence, report.Evidence{Source: text, Side: text, LoadFacts: &report.LoadFacts{Errors: 1, Outcomes: map[string]int64{text: 1}}})
		r.Calls.Measured = append(r.Calls.Measured, report.MeasuredCalls{Name: text, Func: text, Tests: []string{text}})
		r.Calls.LeftOut = append(r.Calls.LeftOut, report.LeftOutCalls{Func: text, Reason: text})
		r.Production.Unreached = append(r.Production.Unreached, report.Unreached{Place: place})
		r.Production.Unmatched = append(r.Production.Unmatched, report.Unmatched{Func: text, Reason: text})
		r.Shown.Runs = append(r.Shown.Runs, report.StoredRun{ID: text, Summary: text})
		r.Shown.Profiles = append(r.Shown.Profiles, report.Breakdown{Source: text, Total: 1, Functions: []report.FunctionCost{{Name: text}}})
	}
	return r
}

func write(t *testing.T, r *report.Report) string {
	t.Helper()
	var b strings.Builder
	if err := markdown.Write(&b, r); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

// rendered returns the HTML that a renderer of GitHub's Markdown makes, with raw HTML let through.
func rendered(t *testing.T, text string) string {
	t.Helper()
	var b bytes.Buffer
	md := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldhtml.WithUnsafe()))
	if err := md.Convert([]byte(text), &b); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestLeadsWithTheVerdictAndWhatMoved(t *testing.T) {
	r := report.New("compare")
	r.Verdict, r.Summary = report.Worse, "Of 402 workloads: 1 slower, 1 faster."
	for i := range 400 {
		r.Comparisons = append(r.Comparisons, row(fmt.Sprint("Still", i), 1, report.Same))
	}
	r.Comparisons = append(r.Comparisons, row("Format", 0.2, report.Better), row("Parse", 1.5, report.Worse))
	r.Sources["a.go"], r.Sources["old:a.go"] = "package a\n\tslow(x)\n", "package a\n\tquick(x)\n"
	r.Shifts = []report.Shift{
		{Place: report.Place{File: "a.go", Line: 2}, Side: "old", Workload: "BenchmarkParse", Unit: report.UnitTime, Old: 9e-7},
		{Place: report.Place{File: "a.go", Line: 2}, Side: "new", Workload: "BenchmarkParse", Unit: report.UnitTime, New: 8e-7},
		{Place: report.Place{File: "a.go", Line: 1}, Side: "new", Workload: "BenchmarkParse", Unit: report.UnitTime, New: 6e-7},
	}
	shown, folded, _ := strings.Cut(write(t, r), "<details>")
	const want = "### pitstop compare: worse\n\n**Of 402 workloads: 1 slower, 1 faster.**\n\n" +
		"| workload | measure | old | new | change | verdict | interval |\n|:--|:--|--:|--:|--:|:--|:--|\n" +
		"| `Parse` | time | 1.00µs | 1.50µs | +50% | **worse** | +47% to +53% with 99% confidence, 12 pairs |\n" +
		"| `Format` | time | 1.00µs | 200ns | -80% | **better** | -80% to -80% with 99% confidence, 12 pairs |\n\n" +
		"| line responsible | source | what moved |\n|:--|:--|:--|\n" +
		"| `a.go:2` | `slow(x)` | 0s → 800ns/op in BenchmarkParse |\n\n"
	if shown != want {
		t.Errorf("before the folds it has\n%s\nwant\n%s", shown, want)
	}
	if !strings.Contains(folded, "<summary>400 rows did not move</summary>") || !strings.Contains(folded, "Still399") {
		t.Errorf("the folds lack the rows that did not move:\n%s", folded)
	}
}

func TestFitsAComment(t *testing.T) {
	for _, size := range []struct {
		n    int
		text string
	}{{600, "x"}, {30, strings.Repeat("é ", 100)}, {2, strings.Repeat("@", 70_000)}, {2, "a\n" + strings.Repeat("`", 70_000)}, {2, strings.Repeat("`a`", 9000)}} {
		got := write(t, full(size.n, size.text))
		if len(got) > markdown.Limit {
			t.Errorf("%d of %.9q make %d bytes", size.n, size.text, len(got))
		}
		page := rendered(t, got)
		if !strings.HasPrefix(got, "### pitstop tune: refused") || !strings.Contains(page, "more did not fit") {
			t.Errorf("%d of %.9q lose the verdict, or do not say what is left out:\n%.500s", size.n, size.text, got)
		}
		if opened := strings.Count(page, "<details>"); opened == 0 || opened != strings.Count(page, "</details>") {
			t.Errorf("%d of %.9q leave a fold open", size.n, size.text)
		}
	}
}

func TestEachPartKeepsSomeRoom(t *testing.T) {
	got := write(t, full(600, "x"))
	for _, part := range []string{"**worse**", "line responsible", "Warning: x", "| x | passed | x |", "inconclusive |"} {
		if !strings.Contains(got, part) {
			t.Errorf("600 failed gates leave no room for %q", part)
		}
	}
}

var (
	tag    = regexp.MustCompile(`</?([a-z0-9-]+)[^>]*>|<!`)
	inCode = regexp.MustCompile(`(?s)<code[^>]*>.*?</code>`)
	// GitHub finds these in the text of the HTML.
	linkedLater = regexp.MustCompile(`@\w|#\d|GH-\d|:smile:`)
)

func tagsIn(page string) string {
	return strings.Join(tag.FindAllString(strings.NewReplacer("<code>", "", "</code>", "").Replace(page), -1), "")
}

func TestUsersTextStaysText(t *testing.T) {
	plain := tagsIn(rendered(t, write(t, full(1, "x"))))
	for _, text := range []string{
		"<b>x</b></details></code><!-- y", "[a](http://example.com) ![b](c)", "a|b \\| c\\", "*a* _b_ ~~c~~ $d$ &amp;", "# a", "- a", "1. a", "> a", "---", "```", "    a",
		"@someone #12 GH-12 :smile: www.example.com https://example.com a@example.com",
	} {
		page := rendered(t, write(t, full(1, text)))
		if tagsIn(page) != plain {
			t.Errorf("%q makes markup:\n%s", text, page)
		}
		if found := linkedLater.FindString(html.UnescapeString(inCode.ReplaceAllString(page, ""))); found != "" {
			t.Errorf("GitHub would link %q", found)
		}
		if read := strings.ReplaceAll(html.UnescapeString(page), "\u200b", ""); !strings.Contains(read, "Warning: "+strings.TrimSpace(text)+"</li>") {
			t.Errorf("%q does not read as it was written:\n%s", text, read)
		}
	}
}
