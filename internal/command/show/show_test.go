package show_test

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/command/show"
	"github.com/pitstop/pitstop/internal/output/markdown"
	"github.com/pitstop/pitstop/internal/output/stacks/stackstest"
	"github.com/pitstop/pitstop/internal/output/text"
	"github.com/pitstop/pitstop/internal/report"
)

const shopSource = `package shop

func Check(codes []string) {
	each(codes, func(code string) {
		valid(code)
	})
}

func valid(code string) {
	match(code)
	valid(code[1:])
}
`

var at = stackstest.At

func subject(source string, stacks ...stackstest.Stack) *show.Opened {
	r := report.New("diagnose")
	r.Sources["shop.go"] = source
	stackstest.Attach(r, "BenchmarkCheck", "", stacks...)
	return &show.Opened{Report: r}
}

func shop() *show.Opened {
	return subject(shopSource,
		at(600, "shop.Check:4", "lib.each:1", "shop.Check.func1:5", "shop.valid:11", "shop.valid:10", "lib.valid:7"),
		at(300, "shop.Check:4", "lib.each:1", "shop.Check.func1:5", "shop.valid:10"),
		at(100, "shop.Check:4", "lib.each:2"))
}

// rows writes each function and line as its name and its flat, cumulative and own milliseconds.
func rows(t *testing.T, s *show.Opened, opts show.Options) string {
	t.Helper()
	if err := s.Present(&job.Job{}, opts); err != nil {
		t.Fatal(err)
	}
	var words []string
	add := func(name any, c report.Costs) {
		words = append(words, fmt.Sprintf("%v %.0f %.0f %.0f", name, 1000*c.Flat, 1000*c.Cumulative, 1000*c.Own))
	}
	for _, b := range s.Shown.Profiles {
		for _, f := range b.Functions {
			add(f.Name, f.Costs)
			for _, line := range f.Lines {
				add(line.Line, line.Costs)
			}
		}
	}
	return strings.Join(words, ", ")
}

func TestCosts(t *testing.T) {
	for _, test := range []struct {
		opts show.Options
		want string
	}{
		{show.Options{Top: true}, "shop.valid 300 900 900, lib.valid 600 600 0, lib.each 100 1000 0, shop.Check 0 1000 100, shop.Check.func1 0 900 0"},
		{show.Options{Top: true, Sort: "flat"}, "lib.valid 600 600 0, shop.valid 300 900 900, lib.each 100 1000 0, shop.Check 0 1000 100, shop.Check.func1 0 900 0"},
		// The user's function, not the library's of that name; a recursive call counts once.
		{show.Options{List: "valid"}, "shop.valid 300 900 900, 9 0 0 0, 10 300 900 900, 11 0 600 0, 12 0 0 0"},
		{show.Options{List: "lib.valid"}, "lib.valid 600 600 0, 7 600 600 0"},
		{show.Options{List: "func1$"}, "shop.Check.func1 0 900 0, 4 0 0 0, 5 0 900 0, 6 0 0 0"},
	} {
		if got := rows(t, shop(), test.opts); got != test.want {
			t.Errorf("%+v:\n got %s\nwant %s", test.opts, got, test.want)
		}
	}
}

func TestDifferenceKeepsEachSidesSource(t *testing.T) {
	s := subject("// A line more.\n"+shopSource, at(100, "shop.Check:5", "shop.valid:11"), at(50, "lib.idle:1"))
	if err := s.SetAgainst(subject(shopSource, at(400, "shop.Check:4", "shop.valid:10"), at(50, "lib.idle:1"))); err != nil {
		t.Fatal(err)
	}
	if got, want := rows(t, s, show.Options{Top: true}), "shop.valid -300 -300 -300, shop.Check 0 -300 0"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	rows(t, s, show.Options{List: "valid"})
	var costly []string
	for _, f := range s.Shown.Profiles[0].Functions {
		costly = append(costly, fmt.Sprintf("%s %q %.1f", f.File, f.Lines[1].Text, f.Lines[1].Own))
	}
	if got, want := strings.Join(costly, ", "), `old:shop.go "\tmatch(code)" -0.4, shop.go "\tmatch(code)" 0.1`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestUsersTextStaysText(t *testing.T) {
	const odd = "<x-made>]]>&|`*b*`[a](b)\x1b[31m\u202e\x00\xff\nrow"
	dir := t.TempDir()
	s := subject(strings.Replace(shopSource, "match(code)", "match(code) // "+odd, 1), at(100, "shop.valid:10", "lib.f"+odd+":1"))
	s.Evidence[0].Source += odd
	s.Summary = odd
	if err := s.Present(&job.Job{Dir: dir}, show.Options{Top: true, List: ".", Flame: "flame.svg", Graph: "graph.svg"}); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"flame.svg", "graph.svg"} {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		if !strings.Contains(svgText(t, data), "lib.f<x-made>]]>&|") {
			t.Errorf("%s has lost the name:\n%s", name, data)
		}
	}
	var terminal, md bytes.Buffer
	text.Write(&terminal, s.Report, text.Style{})
	if got := terminal.String(); strings.ContainsAny(got, "\x1b\u202e\x00") || strings.Contains(got, "\nrow") || !strings.Contains(got, `lib.f<x-made>`) {
		t.Errorf("the terminal gets %q", got)
	}
	markdown.Write(&md, s.Report)
	for _, markup := range []string{"<x-made>", "&|", "`*b*`", "[a](b)", "\x1b", "\u202e", "\nrow"} {
		if !strings.Contains(md.String(), "lib.f&lt;x-made&gt;") || strings.Contains(md.String(), markup) {
			t.Errorf("Markdown lacks the name, or holds %q:\n%s", markup, &md)
		}
	}
}

// svgText returns the text of a drawing, which must be well formed.
func svgText(t *testing.T, data []byte) string {
	var all strings.Builder
	for decoder := xml.NewDecoder(bytes.NewReader(data)); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			return all.String()
		} else if err != nil {
			t.Fatalf("%v in:\n%s", err, data)
		}
		if chars, ok := token.(xml.CharData); ok {
			all.Write(chars)
		}
	}
}

func TestDumpsAndTracesHaveStacks(t *testing.T) {
	of := func(e report.Evidence) *show.Opened {
		r := report.New("show")
		r.Evidence = []report.Evidence{e}
		return &show.Opened{Report: r}
	}
	dump := func(waiting int) *show.Opened {
		return of(report.Evidence{GoroutineFacts: &report.GoroutineFacts{Groups: []report.GoroutineGroup{
			{Count: waiting, Stack: []string{"time.Sleep (C:/go (x86)/time.go:3)", "main.(*T).wait (main.go:9)"}},
			{Count: 1, Stack: []string{"main.main (main.go:20)"}},
		}}})
	}
	grown := dump(5)
	if err := grown.SetAgainst(dump(2)); err != nil {
		t.Fatal(err)
	}
	if got, want := rows(t, grown, show.Options{List: "wait"}), "main.(*T).wait 0 3000 3000, 9 0 3000 3000"; got != want {
		t.Errorf("the dumps give %s, want %s", got, want)
	}
	trace := of(report.Evidence{TraceFacts: &report.TraceFacts{Sites: []report.StartSite{
		{Function: "main.worker", Running: 9, Blocked: 3, Waits: []report.WaitLine{{At: "main.commit (main.go:15)", Seconds: 2}}},
		{Function: "runtime.bgsweep", Runtime: true, Blocked: 50},
	}}})
	if got, want := rows(t, trace, show.Options{Top: true, Type: "blocked"}), "main.commit 2000 2000 2000, main.worker 1000 3000 1000"; got != want {
		t.Errorf("the trace gives %s, want %s", got, want)
	}
}
