package cli

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload/program"
)

func globalFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "C", Value: ".", HideDefault: true, Usage: "work as if started in `DIR`", TakesFile: true},
		&cli.BoolFlag{Name: "json", Usage: "print the report as JSON, and nothing else"},
		&cli.BoolFlag{Name: "v", Usage: "say more"},
	}
}

func tagsFlag() cli.Flag {
	return &cli.StringFlag{Name: "tags", Usage: "build with these comma-separated `TAGS`"}
}

func cpuFlag() cli.Flag {
	return &cli.StringFlag{Name: "cpu", Usage: "run at each GOMAXPROCS in `LIST`, such as 1,2,4"}
}

func benchFlag() cli.Flag {
	return &cli.StringFlag{Name: "bench", Value: ".", HideDefault: true, Usage: "use only the benchmarks that match `REGEXP`, as in go test"}
}

func callsFlag() cli.Flag {
	return &cli.BoolFlag{Name: "calls", Usage: "measure the calls that the tests make, even where there are benchmarks; -bench then chooses functions"}
}

func budgetFlag(standard time.Duration) cli.Flag {
	return &cli.DurationFlag{Name: "budget", Value: standard, Usage: "stop after `DURATION`, not counting the first build",
		Action: func(_ context.Context, _ *cli.Command, d time.Duration) error {
			if d <= 0 {
				return problem.New("-budget is %v, which leaves no time to measure", d).Advise("Give a duration such as 30s or 10m.")
			}
			return nil
		}}
}

func markdownFlag() cli.Flag {
	return &cli.BoolFlag{Name: "markdown", Usage: "print the report as Markdown, for a pull request or a job summary"}
}

// programFlags are for commands that take a main package and its arguments after --.
func programFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "stdin", Usage: "give the program `FILE` as its standard input, on every run", TakesFile: true},
		&cli.BoolFlag{Name: "in-place", Usage: "run the program in the working directory, not in a scratch copy; tune and compare run it many times"},
	}
}

// programSpec returns how to run the program, or nil where the command line has no --.
func (c *call) programSpec() (*program.Spec, error) {
	spec := &program.Spec{Args: c.program, InPlace: c.flags.Bool("in-place")}
	stdin := c.flags.String("stdin")
	if c.program == nil {
		if stdin != "" || spec.InPlace {
			return nil, problem.New("-stdin and -in-place are for a program, and none was given").
				Advise("End the command with -- and the program's arguments, if it has any.").Try("pitstop %s . --", c.flags.Name)
		}
		return nil, nil
	}
	if stdin != "" {
		spec.StdinFile = c.Path(stdin)
		if _, err := os.Stat(spec.StdinFile); err != nil {
			return nil, problem.New("cannot read -stdin: %v", err).Advise("Give a file that holds the program's input.")
		}
	} else if !isTerminal(c.Stdin) {
		spec.Stdin = c.Stdin
	}
	return spec, nil
}

// words splits a flag that holds other flags.
func (c *call) words(flag string) ([]string, error) {
	words, err := variant.SplitFlags(c.flags.String(flag))
	if err != nil {
		return nil, problem.New("-%s opens a quote and does not close it", flag).Advise("Quote it as in -%s \"-a -b='x y'\".", flag)
	}
	return words, nil
}

func parseCPUs(list string) ([]int, error) {
	var cpus []int
	for word := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == ' ' }) {
		n, err := strconv.Atoi(word)
		if err != nil || n < 1 || n > 1024 {
			return nil, problem.New("-cpu has %q, which is not a number of processors", word).Advise("Give a list such as -cpu 1,2,4.")
		}
		if !slices.Contains(cpus, n) {
			cpus = append(cpus, n)
		}
	}
	return cpus, nil
}
