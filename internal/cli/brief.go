package cli

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/pitstop/pitstop/internal/output/brief"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload/service"
)

func briefFlag() cli.Flag {
	return &cli.BoolFlag{Name: "brief", Usage: "print JSON of under 4 kB, which starts with the answer and ends with the next command"}
}

// briefRun returns what a brief needs to suggest the next command. failure is the error that ended the call, if one did.
func (in *invocation) briefRun(c *call, failure error) brief.Run {
	run := brief.Run{Folder: c.style.Folder, Dir: c.style.Dir, Arg: c.style.RunArg, Budget: c.Budget}
	if run.Arg == "" && c.Report.Run != nil {
		run.Arg = c.Report.Run.ID
	}
	// Standard output often goes to a log, so a command line that may hold a secret is not repeated.
	hasURL := c.flags.IsSet("load") || slices.ContainsFunc(c.args, service.IsURL)
	isFreeText := slices.ContainsFunc([]string{"header", "proposer"}, c.flags.IsSet)
	if hasURL || isFreeText || len(c.secrets()) > 0 {
		return run
	}
	if explained, ok := errors.AsType[*problem.Error](failure); ok {
		run.Remedy = explained.Command
	}
	// show repeats the report of another command line.
	if c.Report.Command == c.flags.Name {
		run.Again = slices.Clone(in.args)
	}
	if run.Again != nil && in.program != nil {
		run.Again = slices.Concat(run.Again, []string{"--"}, in.program)
	}
	return run
}
