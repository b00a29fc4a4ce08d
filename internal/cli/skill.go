package cli

import (
	"context"
	"io"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/skills"
)

func skillCommand() *command {
	return &command{
		name:    "skill",
		summary: "print the SKILL.md that teaches a coding agent to use pitstop",
		help:    "The file is in the Agent Skills format. Save it in a folder named pitstop, where your\nagent looks for skills.\n\n    pitstop skill > SKILL.md",
		run: func(_ context.Context, c *call) error {
			c.Report.Skill = skills.Pitstop
			c.render = func(w io.Writer, r *report.Report) error {
				_, err := io.WriteString(w, r.Skill)
				return err
			}
			return nil
		},
	}
}
