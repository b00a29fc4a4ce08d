package html

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/output/words"
	"github.com/pitstop/pitstop/internal/report"
)

// A trial is a report's trial with the page, which its template needs for links.
type trial struct {
	report.Trial
	Page *page
	// cost is that of the finding that it is shown with, if there is one.
	cost report.Cost
}

// Link leads to the trial's line.
func (t trial) Link() link { return t.Page.CostLink(t.File, t.Line, t.cost) }

// Fate is the first line of what became of it. The others quote a gate, which is shown too, or a program.
func (t trial) Fate() string {
	first, _, _ := strings.Cut(words.Fate(t.Trial), "\n")
	return first
}

// Quoted is the rest of its reason, unless one of its gates says the same.
func (t trial) Quoted() string {
	_, rest, _ := strings.Cut(strings.TrimSpace(t.Reason), "\n")
	if slices.ContainsFunc(t.Gates, func(g report.Gate) bool { return strings.Contains(g.Detail, rest) }) {
		return ""
	}
	return rest
}

// GateList returns its gates, without what would settle one where its next step already says that.
func (t trial) GateList() gateList {
	gates := slices.Clone(t.Gates)
	for i, g := range gates {
		if strings.Contains(t.Next, g.Settle) {
			gates[i].Settle = ""
		}
	}
	return sortGates(gates)
}

// ApplyCommand writes a fix that won and is not in the patch; it is empty for any other trial.
func (t trial) ApplyCommand() string {
	if t.Outcome != report.Withheld || t.Setting != "" {
		return ""
	}
	return words.ApplyCommand(t.Page.Report, t.ID)
}

// Figures is the trial's proof. For a setting it always has the memory, which is its price.
func (t trial) Figures() []report.Comparison {
	rows := t.Proof()
	for _, c := range t.Comparisons {
		isPrice := t.Setting != "" && c.Unit == report.UnitPeakMemory && c.Name == rows[0].Name
		isListed := c.Moved() || c.Unit == rows[0].Unit
		if isPrice && !isListed {
			return append(rows, c)
		}
	}
	return rows
}

// terminalCode matches the codes with which a program colours its output.
var terminalCode = regexp.MustCompile("\x1b\\[[0-9;?]*[A-Za-z]")

// Printed returns the end of what a proposer printed, where it sums up or fails.
func (t trial) Printed() string {
	const longest = 16 << 10
	output := t.Page.Files[t.Output]
	text := strings.ToValidUTF8(string(output[max(0, len(output)-longest):]), "")
	text = strings.TrimSpace(terminalCode.ReplaceAllString(text, ""))
	if len(output) > longest {
		return "… the start is in " + t.Output + ", in the run's folder\n" + text
	}
	return text
}

// Proposals returns the trials that an outside command proposed.
func (p *page) Proposals() []trial {
	var proposals []trial
	for _, t := range p.Trials {
		if t.Rule == report.Proposed {
			proposals = append(proposals, trial{Trial: t, Page: p})
		}
	}
	return firstOf(p, proposals, maxFindings, "proposal")
}

// OtherTrials returns the rules' and the settings' trials that are on no finding's card.
func (p *page) OtherTrials() []trial {
	var others []trial
	for _, t := range p.Trials {
		tried := func(f report.Finding) bool { return isOnCard(t, f) }
		if t.Rule != report.Proposed && !slices.ContainsFunc(p.Findings[:min(len(p.Findings), maxFindings)], tried) {
			others = append(others, trial{Trial: t, Page: p})
		}
	}
	return firstOf(p, others, maxFindings, "trial")
}

func isOnCard(t report.Trial, f report.Finding) bool {
	return t.Setting == "" && t.Rule != report.Proposed && slices.Contains(f.Trials, t.ID)
}
