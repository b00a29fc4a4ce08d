// Package cli turns the command line into calls, and their reports into output
// and an exit status.
package cli

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/urfave/cli/v3"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

// The exit statuses.
const (
	exitDone        = 0
	exitAgainst     = 1
	exitCannot      = 2
	exitInterrupted = 130
)

// A command is one of pitstop's verbs.
type command struct {
	name    string
	args    string // the arguments, for the usage line
	summary string
	help    string
	flags   []cli.Flag // beyond -C, -json and -v
	// stored says that a run is kept under .pitstop, and adds -o.
	stored bool
	run    func(context.Context, *call) error
}

func commands() []*command {
	return []*command{
		tuneCommand(), applyCommand(), diagnoseCommand(), compareCommand(), benchCommand(), explainCommand(),
		vetCommand(), showCommand(), doctorCommand(), rulesCommand(), skillCommand(), versionCommand(),
	}
}

// An invocation is one command line and its streams.
type invocation struct {
	args []string
	// program holds the arguments after --. It is nil where there is no --.
	program        []string
	stdin          io.Reader
	stdout, stderr io.Writer
	status         int
}

// Main runs a command line and returns its exit status.
func Main(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	in := &invocation{args: args, stdin: stdin, stdout: stdout, stderr: stderr}
	if i := slices.Index(args, "--"); i >= 0 && args[len(args)-1] != completionFlag {
		in.args, in.program = args[:i], append([]string{}, args[i+1:]...)
	}
	if err := in.root().Run(ctx, append([]string{"pitstop"}, in.args...)); err != nil {
		in.refuse("", err)
	}
	return in.status
}

func (in *invocation) root() *cli.Command {
	root := &cli.Command{
		Name:                      "pitstop",
		Usage:                     "make Go programs faster, and prove it",
		UsageText:                 "pitstop COMMAND [flags] [arguments]",
		Description:               "Start in a Go module that has tests or benchmarks:\n\n    pitstop tune ./...\n\nFlags take one dash or two, before or after the arguments.",
		Flags:                     globalFlags(),
		Writer:                    in.stdout,
		ErrWriter:                 in.stderr,
		EnableShellCompletion:     true,
		DisableSliceFlagSeparator: true,
		ExitErrHandler:            func(context.Context, *cli.Command, error) {},
		OnUsageError:              in.usageError,
		Action:                    in.noCommand,
		ConfigureShellCompletionCommand: func(c *cli.Command) {
			c.Hidden, c.Usage = false, "print the completion script for bash, zsh, fish or pwsh"
		},
	}
	root.Flags = append(root.Flags, &cli.BoolFlag{Name: "version", Local: true, Hidden: true})
	for _, c := range commands() {
		flags := c.flags
		if c.stored {
			flags = append(flags, &cli.StringFlag{Name: "o", Usage: "store the run in `DIR` instead of under .pitstop; it replaces only an earlier run", TakesFile: true})
		}
		if slices.Contains([]string{"tune", "diagnose", "compare", "show"}, c.name) {
			flags = append(flags, briefFlag())
		}
		root.Commands = append(root.Commands, &cli.Command{
			Name: c.name, Usage: c.summary, Description: c.help, Flags: flags,
			UsageText:                 fmt.Sprintf("pitstop %s [flags] %s", c.name, c.args),
			ShellComplete:             in.completeFlag,
			HideHelpCommand:           true,
			DisableSliceFlagSeparator: true,
			OnUsageError:              in.usageError,
			Action: func(ctx context.Context, parsed *cli.Command) error {
				in.execute(ctx, c, parsed)
				return nil
			},
		})
	}
	return root
}

func (in *invocation) noCommand(ctx context.Context, root *cli.Command) error {
	name := root.Args().First()
	switch {
	case root.Bool("version"):
		in.execute(ctx, versionCommand(), root)
		return nil
	case name == "":
		in.status, root.Writer = exitCannot, in.stderr
		return cli.ShowRootCommandHelp(root)
	}
	err := problem.New("there is no command %q", name)
	if nearest := cli.SuggestCommand(root.Commands, name); nearest != "" {
		return err.Advise("The nearest is %s; pitstop help lists them all.", nearest).Try("pitstop help %s", nearest)
	}
	return err.Try("pitstop help")
}

func (in *invocation) usageError(_ context.Context, c *cli.Command, err error, _ bool) error {
	if c == c.Root() {
		in.refuse("", problem.New("%v", err).Try("pitstop help"))
	} else {
		in.refuse(c.Name, problem.New("%v", err).Try("pitstop help %s", c.Name))
	}
	return nil
}
