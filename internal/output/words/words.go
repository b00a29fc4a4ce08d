// Package words holds what the page and the Markdown both say of a report, and in what order.
package words

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// Fate says what became of a trial, as a sentence.
func Fate(t report.Trial) string {
	reason := strings.TrimSpace(t.Reason)
	switch {
	case reason == "":
		return ""
	case t.Outcome == report.Kept && t.Setting != "":
		return sentence("Worth setting: " + strings.TrimPrefix(reason, "recommended: "))
	case t.Outcome == report.Kept:
		return sentence("Kept, because " + reason)
	case t.Outcome == report.Withheld && t.Setting == "":
		return sentence("Not kept, because it needs your review: " + reason)
	}
	return sentence("Not kept, because " + reason)
}

// sentence adds a full stop, unless the text has one or ends in a program's output.
func sentence(text string) string {
	if strings.HasSuffix(text, ".") || strings.Contains(text, "\n") {
		return text
	}
	return text + "."
}

// Outcome words an outcome for a label.
func Outcome(o report.Outcome) string {
	plain := map[report.Outcome]string{report.NoGain: "no gain", report.Rejected: "refused", report.Untried: "not tried"}
	return cmp.Or(plain[o], string(o))
}

// Status words a gate's result.
func Status(g report.Gate) string {
	switch {
	case g.Allowed:
		return string(g.Status) + ", accepted by -allow"
	case g.NothingToCheck:
		return "nothing to check"
	}
	return string(g.Status)
}

// SortGates parts the gates that need a reader's attention, the failed ones first, from the rest.
func SortGates(gates []report.Gate) (open, settled []report.Gate) {
	var incomplete []report.Gate
	for _, g := range gates {
		switch {
		case g.Status == report.Failed:
			open = append(open, g)
		case g.Incomplete():
			incomplete = append(incomplete, g)
		default:
			settled = append(settled, g)
		}
	}
	return append(open, incomplete...), settled
}

// ApplyCommand writes the patch of this run, or just some of its trials.
// It is empty where the run was not stored, or is not one of tune.
func ApplyCommand(r *report.Report, only ...string) string {
	if r.Command != "tune" || r.Run == nil || r.Run.ID == "" {
		return ""
	}
	command := "pitstop apply "
	if len(only) > 0 {
		command += "-only " + problem.Quote(strings.Join(only, ",")) + " "
	}
	name := cmp.Or(r.Run.Name, r.Run.ID)
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	return command + problem.Quote(name)
}

// A Piece is a part of a sentence: words, or code that stood between backticks.
type Piece struct {
	Text string
	Code bool
}

var quotedCode = regexp.MustCompile("`[^`\n]+`")

// Pieces splits one of pitstop's own sentences.
func Pieces(text string) []Piece {
	var pieces []Piece
	done := 0
	for _, at := range quotedCode.FindAllStringIndex(text, -1) {
		pieces = append(pieces, Piece{Text: text[done:at[0]]}, Piece{Text: text[at[0]+1 : at[1]-1], Code: true})
		done = at[1]
	}
	pieces = append(pieces, Piece{Text: text[done:]})
	return slices.DeleteFunc(pieces, func(p Piece) bool { return p.Text == "" })
}
