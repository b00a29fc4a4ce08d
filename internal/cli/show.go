package cli

import (
	"context"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"github.com/pitstop/pitstop/internal/command/show"
	"github.com/pitstop/pitstop/internal/output/store"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

func showCommand() *command {
	return &command{
		name: "show", args: "[runs | files]",
		summary: "look again: top, listing, flame graph, call graph, HTML",
		help: `Opens a stored run, by its id, folder or report.json, or any file that diagnose
reads. With no argument it opens the last run. A run shows its source as it was measured.

    pitstop show -web                        the last run, in a browser
    pitstop show -top cpu.pprof              flat, cumulative and own cost
    pitstop show -list Parse                 the same, line by line
    pitstop show -base old.pprof new.pprof   the difference
    pitstop show -markdown shard1 shard2     merge the shards of a comparison

It exits 1 only where it merged shards and their verdict is against the change.`,
		flags: []cli.Flag{
			&cli.BoolFlag{Name: "runs", Usage: "list the stored runs"},
			&cli.BoolFlag{Name: "top", Usage: "print the costliest functions"},
			&cli.StringFlag{Name: "list", Usage: "print the lines of `FUNC`: a name, a part of one or a regexp"},
			&cli.StringFlag{Name: "html", Usage: "write the page to `FILE`", TakesFile: true},
			&cli.BoolFlag{Name: "web", Usage: "open the page in a browser"},
			&cli.StringFlag{Name: "flame", Usage: "write a flame graph to `FILE`, as SVG", TakesFile: true},
			&cli.StringFlag{Name: "graph", Usage: "write a call graph to `FILE`, as SVG", TakesFile: true},
			&cli.StringFlag{Name: "base", Usage: "show the difference from this profile or run, `FILE`", TakesFile: true},
			&cli.StringFlag{Name: "profile", Usage: "use the profiles whose names match `TEXT`, such as Parse or heap"},
			&cli.StringFlag{Name: "type", Usage: "use this sample `TYPE`, such as alloc_objects"},
			&cli.StringFlag{Name: "sort", Usage: "order functions by `COST`: own, flat or cum"},
			&cli.BoolFlag{Name: "fold", Usage: "in a graph, fold library frames into your own"},
			&cli.BoolFlag{Name: "invert", Usage: "start the flame graph from the leaves"},
			markdownFlag(), tagsFlag(),
		},
		run: runShow,
	}
}

func runShow(ctx context.Context, c *call) error {
	f := c.flags
	opts := show.Options{
		Top: f.Bool("top"), List: f.String("list"), HTML: f.String("html"), Web: f.Bool("web"), Flame: f.String("flame"), Graph: f.String("graph"),
		Profile: f.String("profile"), Type: f.String("type"), Sort: f.String("sort"), Fold: f.Bool("fold"), Invert: f.Bool("invert"), All: f.Bool("v"),
	}
	base := f.String("base")
	if !opts.WantsStacks() && !opts.WantsPage() {
		opts.Top = base+opts.Profile+opts.Type+opts.Sort != ""
	}
	if f.Bool("runs") {
		if len(c.args) > 0 || opts.WantsStacks() || opts.WantsPage() {
			return problem.New("-runs lists the stored runs, and takes nothing else").Try("pitstop show -runs")
		}
		c.Report.Shown = &report.Shown{Runs: show.Runs(c.Dir)}
		return nil
	}
	if err := opts.Check(c.Job); err != nil {
		return err
	}
	for _, flag := range []string{"html", "flame", "graph"} {
		if err := store.CheckFile(flag, c.Path(f.String(flag))); err != nil {
			return err
		}
	}
	subject, err := show.Open(ctx, c.Job, c.args, opts.WantsPage() || !opts.WantsStacks())
	if err != nil {
		return err
	}
	if base != "" {
		old, err := show.Open(ctx, c.Job, []string{base}, false)
		if err == nil {
			err = subject.SetAgainst(old)
		}
		if err != nil {
			return err
		}
	}
	if err := subject.Present(c.Job, opts); err != nil {
		return err
	}
	c.recall(subject)
	return nil
}

// recall makes the subject the call's report. How an earlier run ended is not how this one did.
func (c *call) recall(s *show.Opened) {
	c.Report, c.verdictIsOld = s.Report, !s.Merged
	if s.Error != "" {
		s.Warn("The run failed: %s", s.Error)
		s.Error = ""
	}
	if s.Path == "" {
		return
	}
	if s.StoredPage() != "" {
		c.style.Folder = store.Display(s.Path)
	}
	if len(c.args) > 0 {
		c.style.RunArg = c.args[0]
	} else {
		c.style.RunArg = filepath.Base(s.Path)
	}
	if c.Dir != "." {
		c.style.Dir = c.Dir
	}
}
