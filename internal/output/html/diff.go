package html

import (
	"encoding/base64"
	"html/template"
	"slices"

	"github.com/pitstop/pitstop/internal/output/words"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/order"
)

// A diff is the lines of one that the page draws, and how many more it has.
type diff struct {
	Lines []report.DiffLine
	More  int
}

func firstLines(lines []report.DiffLine) diff {
	const most = 2000
	return diff{lines[:min(len(lines), most)], max(0, len(lines)-most)}
}

func diffOf(unified string) diff { return firstLines(report.DiffLines(unified)) }

// briefDiffOf keeps one unchanged line around each change, so that a fix and its proof fit the first screen.
func briefDiffOf(unified string) diff {
	lines := report.DiffLines(unified)
	changed := func(i int) bool {
		inRange := 0 <= i && i < len(lines)
		return inRange && (lines[i].Op == "+" || lines[i].Op == "-")
	}
	var kept []report.DiffLine
	skipped := false
	for i, line := range lines {
		nextToChange := changed(i-1) || changed(i+1)
		if line.Op == "gap" || line.Op == " " && !nextToChange {
			skipped = true
			continue
		}
		withinFile := len(kept) > 0 && kept[len(kept)-1].Op != "file" && line.Op != "file"
		if skipped && withinFile {
			kept = append(kept, report.DiffLine{Op: "gap"})
		}
		kept, skipped = append(kept, line), false
	}
	return firstLines(kept)
}

// ChangeDiff returns the change that was compared, starting with the files of the lines responsible.
func (p *page) ChangeDiff() diff {
	var files [][]report.DiffLine
	for _, line := range report.DiffLines(p.Diff) {
		if line.Op == "file" || len(files) == 0 {
			files = append(files, nil)
		}
		files[len(files)-1] = append(files[len(files)-1], line)
	}
	main, _ := words.Culprits(p.Report)
	innocent := func(file []report.DiffLine) bool {
		return !slices.ContainsFunc(main, func(c words.Culprit) bool { return c.File == file[0].Text })
	}
	slices.SortStableFunc(files, func(a, b []report.DiffLine) int { return order.FalseFirst(innocent(a), innocent(b)) })
	return firstLines(slices.Concat(files...))
}

// ApplyCommand is the command that writes this run's patch; empty if there is none to give.
func (p *page) ApplyCommand() string { return words.ApplyCommand(p.Report) }

// download returns an address that holds a text's exact bytes.
func download(text string) template.URL {
	return template.URL("data:text/plain;base64," + base64.StdEncoding.EncodeToString([]byte(text)))
}
