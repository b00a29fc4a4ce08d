// Package markdown renders a report for a pull request or a job summary: the
// verdict, what moved and why, and the rest folded away.
package markdown

import (
	"io"
	"strings"

	"github.com/pitstop/pitstop/internal/output/words"
	"github.com/pitstop/pitstop/internal/report"
)

// Write prints the report as GitHub-flavoured Markdown, in at most Limit bytes.
func Write(w io.Writer, r *report.Report) error {
	var d document
	d.blocks("", title(r), bold(r.Summary), fenced("text", r.Error))
	moreAgainst := d.list("", r.Against)
	if r.Shown != nil {
		d.shown(r.Shown)
	}
	openGates, settledGates := words.SortGates(r.Gates)
	d.openGates(openGates)
	d.uncompared(r.Uncompared)
	d.loads(r)
	moved, unmoved := words.Rows(r)
	const screenful = 20
	d.add(rowTable(moved[:min(len(moved), screenful)]))
	culprits, otherShifts := words.Culprits(r)
	d.add(shiftTable("line responsible", culprits))
	d.blocks("", remarks(r)...)
	// Where nothing was compared, these are what the run found out.
	if len(r.Comparisons) == 0 {
		d.add(findingTable(r.Findings))
		d.add(hotspotTable(r.Hotspots))
	}
	moreWarnings := d.list("Warning: ", r.Warnings)

	d.blocks("The patch", fenced("diff", r.Patch))
	d.add(rowTable(moved[min(len(moved), screenful):]).foldedUnder(report.Count(len(moved)-screenful) + " more rows that moved"))
	d.add(gateTable(settledGates).foldedUnder("Gates that passed, or had nothing to check"))
	d.add(shiftTable("line", otherShifts).foldedUnder("Other lines that moved, and the compiler's decisions"))
	d.trials(r.Trials)
	d.calls(r.Calls)
	d.production(r.Production)
	if len(r.Comparisons) > 0 {
		d.add(findingTable(r.Findings).foldedUnder(report.Plural(len(r.Findings), "finding")))
		d.add(hotspotTable(r.Hotspots).foldedUnder("Hotspots"))
	}
	d.add(moreWarnings.foldedUnder(report.Plural(len(moreWarnings.items), "more warning")))
	d.add(rowTable(unmoved).foldedUnder(words.Unmoved(unmoved)))
	d.add(moreAgainst.foldedUnder(report.Plural(len(moreAgainst.items), "more reason") + " against the change"))
	_, err := io.WriteString(w, d.String())
	return err
}

func title(r *report.Report) string {
	if r.Verdict == "" {
		return "### pitstop " + escape(r.Command)
	}
	return "### pitstop " + escape(r.Command) + ": " + escape(string(r.Verdict))
}

func bold(text string) string {
	if escape(text) == "" {
		return ""
	}
	return "**" + escape(text) + "**"
}

// remarks returns what a reader needs to know of the figures, and to act on them.
func remarks(r *report.Report) []string {
	var blocks []string
	if r.Production != nil {
		blocks = append(blocks, escape(r.Production.Estimate()))
	}
	if r.Calls != nil {
		blocks = append(blocks, escape(r.Calls.Note))
	}
	if o := r.Options; o != nil && o.Old != "" {
		blocks = append(blocks, "Old: "+escape(o.Old)+". New: "+escape(o.New)+".")
	}
	written := r.Options != nil && r.Options.Written
	if command := words.ApplyCommand(r); command != "" && r.Patch != "" && !written {
		blocks = append(blocks, "To write the patch, run "+code(command)+".")
	}
	return blocks
}

func (d *document) openGates(gates []report.Gate) {
	var blocks []string
	for _, g := range gates {
		blocks = append(blocks, gateBlocks(g)...)
	}
	d.blocks("", blocks...)
}

func gateBlocks(g report.Gate) []string {
	blocks := []string{"**The " + escape(g.Gate) + " gate: " + escape(words.Status(g)) + ".**", quoted(g.Detail)}
	if g.Settle != "" {
		blocks = append(blocks, "To settle it: "+prose(g.Settle))
	}
	return append(blocks, fold("A test that shows the difference", fenced("go", g.Witness)))
}

// fold is one block folded under a summary; it is empty if the block is.
func fold(summary, block string) string {
	if block == "" {
		return ""
	}
	return "<details><summary>" + summary + "</summary>\n\n" + block + "\n\n</details>"
}

// trials lists every trial, and then gives the witnesses and the edits of those that a proposer made.
func (d *document) trials(trials []report.Trial) {
	table := tableOf("lll", []string{"trial", "change", "outcome"}, trials, func(t report.Trial) []string {
		what := code(t.Setting)
		if t.Setting == "" {
			what = strings.TrimSpace(code(report.Place{File: t.File, Line: t.Line}.FileLine()) + " " + escape(t.Rule))
		}
		fate, _, _ := strings.Cut(words.Fate(t), "\n")
		return []string{escape(t.ID), what, strings.TrimSpace(prose(fate) + " " + prose(t.Next))}
	})
	d.add(table.foldedUnder(report.Plural(len(trials), "trial")))

	var blocks []string
	for _, t := range trials {
		if t.Rule != report.Proposed || t.Outcome == report.Kept {
			continue
		}
		blocks = append(blocks, "#### Trial "+escape(t.ID)+": "+escape(words.Outcome(t.Outcome)))
		open, _ := words.SortGates(t.Gates)
		for _, g := range open {
			blocks = append(blocks, gateBlocks(g)...)
		}
		blocks = append(blocks, fold("The edit", fenced("diff", t.Diff)))
		if t.Output != "" {
			blocks = append(blocks, "What the proposer printed is in "+code(t.Output)+", in the run's folder.")
		}
	}
	d.blocks("The proposals that were not kept", blocks...)
}
