package text

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
)

// fix shows a winning trial: its diff and its proof.
func (p *printer) fix(t report.Trial) {
	p.field("fix", t.Summary)
	p.diff(t.Diff)
	p.section("")
	if t.Check != "" {
		p.field("check", t.Check)
	}
	var proof []string
	for _, c := range t.Proof() {
		proof = append(proof, fmt.Sprintf("%-7s %s  %s  %s in %s", report.UnitName(c.Unit), c.Movement(), c.Change(), c.Spread(), c.Name))
	}
	if gates := report.GateLine(t.Gates); gates != "" {
		proof = append(proof, wrap(gates, 90))
	}
	p.labelled(p.paint(dim, "  proof "), proof...)
	if t.Outcome == report.Withheld {
		p.labelled(p.paint(yellow, "  held  "), "trial "+t.ID+" is not in the patch: make the check above, then run tune with -risky")
	} else {
		p.field("kept", "as trial "+t.ID+": "+t.Reason)
	}
}

// diff prints the changed lines of a unified diff, with their numbers.
func (p *printer) diff(unified string) {
	lines := report.DiffLines(unified)
	several := len(lines) > 0 && slices.ContainsFunc(lines[1:], func(l report.DiffLine) bool { return l.Op == "file" })
	colours := map[string]colour{"-": red, "+": green}
	for _, l := range lines {
		if c, changed := colours[l.Op]; changed {
			p.line("%s", p.paint(c, fmt.Sprintf("%6d %s  %s", l.Number(), l.Op, clip(expandTabs(l.Text)))))
		} else if l.Op == "file" && several {
			p.line("         %s", p.paint(dim, l.Text))
		}
	}
}

// trials lists the trials that no finding has shown.
func (p *printer) trials() {
	var shown []string
	for _, f := range p.r.Findings {
		if t := p.r.WinningTrial(f); t != nil {
			shown = append(shown, t.ID)
		}
	}
	var settings, dropped []report.Trial
	for _, t := range p.r.Trials {
		switch {
		case slices.Contains(shown, t.ID):
		case t.Setting != "":
			settings = append(settings, t)
		case t.Won():
			p.section(fmt.Sprintf("%s:%d [%s]", t.File, t.Line, t.Rule))
			p.fix(t)
		default:
			dropped = append(dropped, t)
		}
	}
	p.dropped(dropped)
	p.settings(settings)
}

func (p *printer) dropped(trials []report.Trial) {
	if len(trials) == 0 {
		return
	}
	p.section("Not kept")
	advised := ""
	for _, t := range trials {
		place := ""
		if t.File != "" {
			place = fmt.Sprintf("%s:%d ", t.File, t.Line)
		}
		p.line("  %s  %s%s %s: %s", t.ID, place, p.paint(dim, "["+t.Rule+"]"), p.paint(yellow, string(t.Outcome)),
			strings.ReplaceAll(t.Reason, "\n", "\n      "))
		if t.Next != "" && t.Next != advised {
			p.labelled("     ", wrap(t.Next, 90))
			advised = t.Next
		}
		if len(t.SetAside) > 0 && t.Diff != "" {
			p.line("      judged without its changes to %s", report.Some(t.SetAside))
		}
		if t.Output != "" && p.style.Folder != "" {
			p.line("      its output: %s", filepath.Join(p.style.Folder, t.Output))
		}
		if p.style.Verbose {
			p.diff(t.Diff)
		}
	}
}

// settings shows what each knob did to time and to peak memory.
func (p *printer) settings(trials []report.Trial) {
	if len(trials) == 0 {
		return
	}
	p.section("Settings (advice; never part of the patch)")
	rows := [][]any{p.heading("setting", "time", "", "peak memory", "", "outcome")}
	for _, t := range trials {
		row := []any{t.Setting}
		for _, unit := range []string{report.UnitTime, report.UnitPeakMemory} {
			if i := slices.IndexFunc(t.Comparisons, func(c report.Comparison) bool { return c.Unit == unit }); i >= 0 {
				row = append(row, t.Comparisons[i].Movement(), t.Comparisons[i].Change())
			} else {
				row = append(row, "", "")
			}
		}
		rows = append(rows, append(row, string(t.Outcome)+": "+t.Reason))
	}
	p.table("lrrrrl", rows)
}
