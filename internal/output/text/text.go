// Package text renders a report for a terminal.
package text

import (
	"io"
	"path/filepath"

	"github.com/pitstop/pitstop/internal/report"
)

// Style is what the text depends on besides the report.
type Style struct {
	Color   bool
	Verbose bool
	// Folder is where the run is stored, if it is.
	Folder string
	// Dir and RunArg are the -C and the argument that another command needs to find this run.
	Dir, RunArg string
}

// Write prints the report. Each section prints only where the report has its data.
func Write(w io.Writer, r *report.Report, style Style) error {
	p := &printer{r: r, style: style, linesOf: r.LineSplitter()}
	if r.Shown != nil {
		p.shown(r.Shown)
		return p.flush(w)
	}
	p.verdict()
	p.rules()
	p.checks()
	p.listings()
	p.profiles()
	p.runtime()
	p.hotspots()
	p.benchmarks()
	p.findings()
	p.trials()
	p.comparisons()
	p.shifts()
	p.gates()
	p.calls()
	p.production()
	p.closing()
	return p.flush(w)
}

func (p *printer) warnings() {
	p.section("")
	for _, warning := range p.r.Warnings {
		p.labelled(p.paint(yellow, "warning:"), warning)
	}
}

func (p *printer) closing() {
	p.warnings()
	p.section("")
	if p.r.Summary != "" {
		p.line("%s", p.paint(bold, p.r.Summary))
	}
	for _, reason := range p.r.Against {
		p.labelled(p.paint(red, "against:"), reason)
	}
	p.settle()
	p.section("")
	written := p.r.Options != nil && p.r.Options.Written
	if p.r.Patch != "" && p.r.Command == "tune" && !written {
		p.line("  apply   %s", p.command("apply"))
	}
	if p.style.Folder != "" {
		p.line("  report  %s", filepath.Join(p.style.Folder, "report.html"))
	}
}
