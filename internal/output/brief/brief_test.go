package brief

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/pitstop/pitstop/internal/report"
)

func write(t *testing.T, r *report.Report, run Run) (string, brief) {
	t.Helper()
	var out bytes.Buffer
	var b brief
	if err := Write(&out, r, run); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out.Bytes(), &b); err != nil {
		t.Fatal(err)
	}
	return out.String(), b
}

func TestAnyReportFits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := func() string {
		return strings.Repeat([]string{"x", "é", "\x00", `"`}[random.IntN(4)], random.IntN(1<<random.IntN(13)))
	}
	for range 100 {
		r := &report.Report{Command: "compare", Verdict: report.Refused, Summary: text(), Error: text()}
		for range 6 {
			r.Gates = append(r.Gates, report.Gate{Gate: "fresh-inputs", Status: report.Partial, Detail: text(), Settle: text()})
		}
		r.Gates = append(r.Gates, report.Gate{Gate: "equivalence", Status: report.Failed, Detail: text(), Witness: "func" + text()})
		rows := random.IntN(50)
		for range rows {
			r.Against, r.Warnings = append(r.Against, text()), append(r.Warnings, text())
			r.Comparisons = append(r.Comparisons, report.Comparison{Name: text(), Verdict: report.Worse})
			r.Uncompared = append(r.Uncompared, report.Uncompared{Func: text(), Reason: text()})
		}
		out, b := write(t, r, Run{Again: []string{"compare", text()}})
		if len(out) >= 4096 || !strings.HasPrefix(out, `{"verdict":"refused"`) || !strings.Contains(out[len(out)-600:], `"next":"pitstop `) && len(b.Next) < 100 {
			t.Fatalf("%d bytes: %s", len(out), out)
		}
		if len(b.Comparisons)+b.Omitted["comparisons"] != rows || !strings.HasPrefix(b.Gates[6].Witness, "func") {
			t.Fatalf("rows or the witness were lost: %s", out)
		}
	}
}

func TestTheWorstRowComesFirst(t *testing.T) {
	row := func(name string, verdict report.Verdict, ratio float64) report.Comparison {
		return report.Comparison{Name: name, Unit: report.UnitTime, Verdict: verdict, Ratio: &ratio}
	}
	_, b := write(t, &report.Report{Comparisons: []report.Comparison{
		row("gain", report.Better, 0.1), row("level", report.Same, 1), row("slight", report.Worse, 1.1), row("worst", report.Worse, 2),
	}}, Run{})
	if len(b.Comparisons) != 3 || b.Comparisons[0].Name != "worst" || b.Comparisons[2].Name != "gain" {
		t.Errorf("the rows are %+v", b.Comparisons)
	}
}

func TestTheNextCommand(t *testing.T) {
	run := Run{Dir: "my app", Arg: "run1", Again: []string{"compare", ".", "--", "a b"}, Budget: 20 * time.Second}
	paired := []report.Comparison{{Paired: true}}
	for want, r := range map[string]*report.Report{
		"pitstop compare . -- 'a b'":              {Command: "compare", Verdict: report.Refused},
		"pitstop compare . -budget 1m -- 'a b'":   {Command: "compare", Verdict: report.Inconclusive},
		"pitstop compare . -prove -- 'a b'":       {Command: "compare", Verdict: report.Better, Comparisons: paired},
		"pitstop show -C 'my app' -markdown run1": {Command: "compare", Verdict: report.Better, Comparisons: paired, Gates: []report.Gate{{}}},
		"pitstop apply -C 'my app' run1":          {Command: "tune", Patch: "a diff"},
	} {
		if _, b := write(t, r, run); b.Next != want {
			t.Errorf("got %s, want %s", b.Next, want)
		}
	}
}
