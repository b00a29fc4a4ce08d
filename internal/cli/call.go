package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/urfave/cli/v3"
	"golang.org/x/term"

	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/output/html"
	"github.com/pitstop/pitstop/internal/output/markdown"
	"github.com/pitstop/pitstop/internal/output/store"
	"github.com/pitstop/pitstop/internal/output/text"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/progress"
	"github.com/pitstop/pitstop/internal/sys/scratch"
)

// A call is what a command's run function gets. It may replace Report.
type call struct {
	*job.Job
	flags *cli.Command
	args  []string
	// program holds the arguments after --. It is nil where there is no --.
	program []string
	// unstored keeps this call of a stored command out of the store.
	unstored bool
	// style is how text is to be printed.
	style text.Style
	// render prints the report, unless -json was given. A command may replace it.
	render func(io.Writer, *report.Report) error
	// verdictIsOld keeps a report that is only shown again from setting the exit status.
	verdictIsOld bool
}

func (in *invocation) execute(ctx context.Context, cmd *command, flags *cli.Command) {
	c := in.newCall(cmd, flags)
	started := c.Report.Run
	err := c.perform(ctx, cmd)
	c.Progress.Clear()
	r := c.Report
	interrupted := ctx.Err() != nil
	if r.Run == started {
		c.Complete(interrupted)
	}
	switch {
	case interrupted:
		in.status, err = exitInterrupted, nil
		r.Warn("Interrupted; this is what was known by then.")
	case err != nil:
		in.status, r.Error = exitCannot, err.Error()
	case len(r.Against) > 0 && !c.verdictIsOld:
		in.status = exitAgainst
	}
	// A run that failed before it learnt anything leaves no trace in the user's tree.
	learnt := len(r.Evidence)+len(r.Trials)+len(r.Comparisons) > 0
	if cmd.stored && !c.unstored && (learnt || err == nil && !interrupted) {
		c.store()
	}
	var printErr error
	if flags.Bool("json") {
		printErr = r.WriteJSON(in.stdout)
	} else if err == nil || learnt {
		printErr = c.render(in.stdout, r)
	} else {
		for _, warning := range r.Warnings {
			fmt.Fprintf(in.stderr, "warning: %s\n", text.Clean(warning))
		}
	}
	if err = errors.Join(err, printErr); err != nil {
		in.complain(err)
	}
}

func (in *invocation) newCall(cmd *command, flags *cli.Command) *call {
	verbose := flags.Bool("v")
	c := &call{
		Job: &job.Job{
			Report:   report.New(cmd.name),
			Progress: progress.New(in.stderr, terminalWidth(in.stderr), verbose),
			Stdin:    in.stdin,
			Dir:      flags.String("C"),
			Tags:     flags.String("tags"),
			Budget:   flags.Duration("budget"),
		},
		flags: flags, args: flags.Args().Slice(), program: in.program,
		style: text.Style{Color: terminalWidth(in.stdout) > 0 && os.Getenv("NO_COLOR") == "", Verbose: verbose},
	}
	c.Report.Run = &report.Run{Started: time.Now(), Version: version()}
	c.render = func(w io.Writer, r *report.Report) error { return text.Write(w, r, c.style) }
	if flags.Bool("markdown") {
		c.render = markdown.Write
	}
	return c
}

func (c *call) perform(ctx context.Context, cmd *command) (err error) {
	if info, err := os.Stat(c.Dir); err != nil || !info.IsDir() {
		return problem.New("-C names %s, which is not a folder", c.Dir).Advise("Give the folder of your Go module.")
	}
	if c.CPUs, err = parseCPUs(c.flags.String("cpu")); err != nil {
		return err
	}
	if c.Scratch, err = scratch.New(); err != nil {
		return err
	}
	defer func() {
		if err := c.Scratch.Remove(); err != nil {
			c.Report.Warn("%v.", err)
		}
	}()
	err = cmd.run(ctx, c)
	if line := problem.NoRoom(err); line != "" && cmd.name != "apply" {
		return problem.New("there is no room on the disk").Showing(line).Advise("Your files are unchanged. Free some space, or set TMPDIR and GOCACHE to a disk that has some.")
	}
	return err
}

func (c *call) store() {
	var folder string
	var err error
	if out := c.flags.String("o"); out != "" {
		folder = c.Path(out)
		c.style.RunArg = out
		err = store.SaveIn(folder, c.Report, html.Write)
	} else {
		folder, err = store.For(c.Dir).Save(c.Report, html.Write)
	}
	if err != nil {
		c.Report.Warn("The run could not be stored: %v. Give -o a folder that you can write to.", err)
		return
	}
	c.style.Folder = store.Display(folder)
	if c.Dir != "." {
		c.style.Dir = c.Dir
	}
}

// refuse reports a command line that could not be parsed.
func (in *invocation) refuse(command string, err error) {
	if slices.ContainsFunc(in.args, func(arg string) bool { return arg == "-json" || arg == "--json" }) {
		if command == "" && len(in.args) > 0 && in.args[0] != "" && in.args[0][0] != '-' {
			command = in.args[0]
		}
		r := report.New(command)
		r.Error = err.Error()
		r.WriteJSON(in.stdout)
	}
	in.complain(err)
}

func (in *invocation) complain(err error) {
	fmt.Fprintf(in.stderr, "pitstop: %s\n", text.Clean(err.Error()))
	if in.status != exitInterrupted {
		in.status = exitCannot
	}
}

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// terminalWidth is 0 for anything but a terminal that understands escape codes.
func terminalWidth(w io.Writer) int {
	if !isTerminal(w) || os.Getenv("TERM") == "dumb" {
		return 0
	}
	if width, _, err := term.GetSize(int(w.(*os.File).Fd())); err == nil && width > 1 {
		return width
	}
	return 80
}
