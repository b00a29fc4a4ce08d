// Package outside gets proposals from a command of the user's choice, such as a
// coding agent. The command edits a scratch copy, and is trusted with nothing.
package outside

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/project"
	"github.com/pitstop/pitstop/internal/build/testdir"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/patch"
	"github.com/pitstop/pitstop/internal/sys/budget"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/tree"
)

// mostOutput is what a call may print before it is stopped, and keptOutput how much of each end is stored.
const mostOutput, keptOutput = 64 << 20, 256 << 10

// A Command is a line for the shell, and the copy that it works in.
type Command struct {
	line    string
	project *project.Project
	copy    *testdir.Copy
	calls   int
}

// Open refuses a command that could never run, so that no time is spent before that is known.
func Open(ctx context.Context, p *project.Project, line string) (*Command, error) {
	words := strings.Fields(line)
	switch {
	case len(words) == 0:
		return nil, problem.New("-proposer is empty").Advise("Give a command that reads a brief on standard input, and edits files in its working folder.")
	case p.Module == "std":
		return nil, problem.New("-proposer needs a copy of the code, and the standard library builds only where it is").Advise("Edit it yourself, and check that with pitstop compare -prove.")
	}
	if !canStart(ctx, p.Root, words[0]) {
		return nil, problem.New("the shell finds no command %s for -proposer", words[0]).
			Advise("It must be on PATH, or be an executable file. A relative path starts at the module's root.")
	}
	return &Command{line: line, project: p}, nil
}

// canStart asks the shell about the first word of a line. It gives the benefit of the doubt to one that needs expanding.
func canStart(ctx context.Context, dir, word string) bool {
	isPlain := problem.Quote(word) == word && !strings.Contains(word, "=")
	if !isPlain || runtime.GOOS == "windows" {
		return true
	}
	const script = `case $1 in */*) test -x "$1" ;; *) command -v "$1" ;; esac`
	asked, err := proc.Run(ctx, proc.Cmd{Path: "/bin/sh", Args: []string{"-c", script, "sh", word}, Dir: dir, Timeout: time.Minute})
	return err == nil && asked.OK()
}

// A Result is what one call did.
type Result struct {
	Changes
	// Output is what it printed, or both ends of that.
	Output []byte
	// Fault says how it broke down, if it did. Its changes are then ignored, since they may be half made.
	Fault string
	// LeftProcesses is set if some that it started had to be stopped.
	LeftProcesses bool
}

// Calls returns how often it has been called.
func (c *Command) Calls() int { return c.calls }

// Call runs the command once, in a copy of the user's code with base's files in it.
// An error means that the run cannot go on.
func (c *Command) Call(ctx context.Context, base patch.Files, brief string, limit time.Duration) (Result, error) {
	c.calls++
	v := variant.Of(c.project).With(absolute(c.project, base))
	root := &gotool.Package{Dir: c.project.Root}
	c.copy = testdir.New(v, c.copy)
	leave, err := c.copy.Enter(ctx, root)
	if err != nil {
		return Result{}, err
	}
	leave()
	dir := c.copy.Dir(root)
	links := c.linkArguments(dir)

	guard := newGuard(c.project, dir)
	result, err := c.run(ctx, dir, brief, limit)
	for _, link := range links {
		os.Remove(link) // it is none of the command's changes
	}
	if err == nil {
		err = guard.check()
	}
	if err == nil && result.Fault == "" {
		result.Changes = readChanges(v, dir, c.copy.Written())
	}
	return result, err
}

func absolute(p *project.Project, files patch.Files) map[string][]byte {
	byPath := map[string][]byte{}
	for name, text := range files {
		byPath[p.Abs(name)] = text
	}
	return byPath
}

// linkArguments makes a word such as ../agent.sh lead from the copy to what it does from the module.
func (c *Command) linkArguments(dir string) (links []string) {
	for word := range strings.FieldsSeq(c.line) {
		if !strings.HasPrefix(word, "../") {
			continue
		}
		real, link := c.project.Abs(word), filepath.Join(dir, word)
		// A link to a folder above the module would lead back into the user's tree.
		if _, err := os.Stat(real); err != nil || tree.Within(real, c.project.Root) {
			continue
		}
		// If that fails, the copy has the file already, or the shell will say that it is missing.
		os.MkdirAll(filepath.Dir(link), 0o777)
		if os.Symlink(real, link) == nil {
			links = append(links, link)
		}
	}
	return links
}

func (c *Command) run(ctx context.Context, dir, brief string, limit time.Duration) (Result, error) {
	stoppable, stop := context.WithCancel(ctx)
	defer stop()
	meter := &outputMeter{stop: stop}
	mark := "PITSTOP_PROPOSER=" + rand.Text()
	cmd := proc.Cmd{
		Path: "/bin/sh", Args: []string{"-c", c.line}, Dir: dir, Stdin: strings.NewReader(brief), Tee: meter, Merge: true, Timeout: limit,
		Env: []string{mark, fmt.Sprint("PITSTOP_CALL=", c.calls)},
		// These would lead git or the shell back to the user's tree.
		Unset: []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "OLDPWD"},
	}
	if runtime.GOOS == "windows" {
		cmd.Path, cmd.Args = "cmd", []string{"/C", c.line}
	}
	if work := os.Getenv("GOWORK"); filepath.IsAbs(work) {
		cmd.Env = append(cmd.Env, "GOWORK="+c.copy.Dir(&gotool.Package{Dir: work}))
	}
	ended, err := proc.Run(stoppable, cmd)
	result := Result{Output: bothEnds(ended.Stdout), LeftProcesses: proc.KillMarked(mark) || ended.LeftChildren}
	switch {
	case ctx.Err() != nil:
		return result, ctx.Err()
	case meter.printed > mostOutput:
		result.Fault = fmt.Sprintf("the proposer printed more than %d MiB, and was stopped", mostOutput>>20)
	case err != nil:
		return result, problem.New("cannot start -proposer: %v", err).Advise("It is run by %s.", cmd.Path)
	case ended.TimedOut:
		result.Fault = "the proposer was still running after " + budget.Format(limit.Round(time.Second)) + ", and was stopped"
	case ended.ExitCode < 0:
		result.Fault = "the proposer was ended by a signal"
	case ended.ExitCode > 0:
		result.Fault = strings.TrimSuffix(fmt.Sprintf("the proposer exited with status %d: %s", ended.ExitCode, result.LastLine()), ": ")
	}
	return result, nil
}

// LastLine returns the last thing that the command said, at a readable length.
func (r Result) LastLine() string {
	said := bytes.TrimSpace(r.Output)
	line := said[bytes.LastIndexByte(said, '\n')+1:]
	return problem.Excerpt(strings.ToValidUTF8(string(bytes.TrimSpace(line)), ""), 1)
}

func bothEnds(output []byte) []byte {
	if len(output) <= 2*keptOutput {
		return output
	}
	return slices.Concat(output[:keptOutput], []byte("\n[the middle is left out]\n"), output[len(output)-keptOutput:])
}

// An outputMeter stops a command that prints without end.
type outputMeter struct {
	printed int
	stop    func()
}

func (m *outputMeter) Write(p []byte) (int, error) {
	m.printed += len(p)
	if m.printed > mostOutput {
		m.stop()
	}
	return len(p), nil
}
