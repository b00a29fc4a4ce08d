package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v3"
	"golang.org/x/term"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/output/brief"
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
	// stored starts as the command's. A call may turn it off.
	stored bool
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
	c.hideSecrets()
	failure := err
	if err != nil {
		err = errors.New(r.Error)
	}
	// A run that failed before it learnt anything leaves no trace in the user's tree.
	learnt := len(r.Evidence)+len(r.Trials)+len(r.Comparisons) > 0
	finished := err == nil && !interrupted
	if c.stored && (learnt || finished) {
		c.store()
	}
	var printErr error
	if flags.Bool("brief") {
		printErr = brief.Write(in.stdout, r, in.briefRun(c, failure))
	} else if flags.Bool("json") {
		printErr = r.WriteJSON(in.stdout)
	} else if err == nil || learnt {
		printErr = c.render(in.stdout, r)
	} else {
		for _, warning := range r.Warnings {
			fmt.Fprintf(in.stderr, "warning: %s\n", text.Clean(warning))
		}
	}
	// The reader has seen enough, as head does.
	if errors.Is(printErr, syscall.EPIPE) {
		printErr = nil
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
			Binaries: new(binaries.Cache),
			Dir:      flags.String("C"),
			Tags:     flags.String("tags"),
			Budget:   flags.Duration("budget"),
		},
		flags: flags, args: flags.Args().Slice(), program: in.program, stored: cmd.stored,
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
	if info, err := os.Stat(c.Dir); errors.Is(err, os.ErrPermission) {
		return problem.New("cannot use -C: %v", err).Advise("Give a folder that you may read.")
	} else if err != nil || !info.IsDir() {
		return problem.New("-C names %s, which is not a folder", c.Dir).Advise("Give the folder of your Go module.")
	}
	if c.CPUs, err = parseCPUs(c.flags.String("cpu")); err != nil {
		return err
	}
	c.Calls = c.flags.Bool("calls")
	if c.CallsFlags, err = c.words("testflags"); err != nil {
		return err
	}
	if out := c.flags.String("o"); out != "" {
		if err := store.CheckFolder(c.Path(out), c.inputs()); err != nil {
			return err
		}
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
		return problem.New("there is no room on the disk").Showing(line).Advise("Your files are unchanged. Free some space, or set GOTMPDIR and GOCACHE to a disk that has some.")
	}
	return err
}

// inputs returns every path that the command line may name for reading.
func (c *call) inputs() []string {
	var paths []string
	for _, word := range slices.Concat(c.args, c.program, []string{c.flags.String("patch"), c.flags.String("stdin"), c.flags.String("body"), c.flags.String("requests")}) {
		_, value, _ := strings.Cut(word, "=")
		for _, name := range []string{word, value} {
			if name != "" {
				paths = append(paths, c.Path(name))
			}
		}
	}
	return paths
}

func (c *call) store() {
	runs := store.For(c.Dir)
	if out := c.flags.String("o"); out != "" {
		c.Report.Run.Name = out
		err := runs.SaveIn(c.Path(out), c.Report, html.Write)
		if err == nil {
			c.nameRun(c.Path(out), out)
			return
		}
		c.Report.Run.Name = ""
		c.Report.Warn("The run could not be stored in %s, so it goes where runs go without -o: %v.", out, err)
	}
	folder, err := runs.Save(c.Report, html.Write)
	if err != nil {
		c.Report.Warn("The run could not be stored: %v. Give -o a folder that you can write to.", err)
		return
	}
	c.nameRun(folder, "")
}

// nameRun has the text say where the run is, and name it by arg in the commands that it suggests.
func (c *call) nameRun(folder, arg string) {
	c.style.RunArg = arg
	c.style.Folder = store.Display(folder)
	if c.Dir != "." {
		c.style.Dir = c.Dir
	}
}

// refuse reports a command line that could not be parsed.
func (in *invocation) refuse(command string, err error) {
	if slices.Contains(in.args, "-json") || slices.Contains(in.args, "--json") {
		if command == "" && !strings.HasPrefix(in.args[0], "-") {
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
