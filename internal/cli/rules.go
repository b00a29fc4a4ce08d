package cli

import (
	"context"

	"github.com/pitstop/pitstop/internal/rules"
)

func rulesCommand() *command {
	return &command{
		name:    "rules",
		args:    "[ID...]",
		summary: "say what each cause means, with before and after",
		help:    "With no argument, it lists every cause; -v describes them all in full.\n\n    pitstop rules\n    pitstop rules slice-growth",
		run: func(_ context.Context, c *call) (err error) {
			c.Report.Rules, err = rules.Docs(c.args...)
			return err
		},
	}
}
