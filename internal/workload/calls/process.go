package calls

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/testflags"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/sys/tree"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/calls/tap"
)

// watchLimit is the most files that are watched for the tests' writes.
const watchLimit = 5000

// processes runs one binary to find out about its calls.
type processes struct {
	*Kind
	bin   *binaries.Binary
	flags testflags.Flags
	// folder has the plans and the logs.
	folder string
	// wrote is set if the latest process wrote into the tests' folder.
	wrote bool
}

func (k *Kind) newProcesses(bin *binaries.Binary) (*processes, error) {
	tool := bin.Variant.Project.Go
	folder, err := tool.Scratch.Mkdir("calls")
	return &processes{Kind: k, bin: bin, flags: testflags.Parse(tool.GOFLAGS, k.settings.TestFlags), folder: folder}, err
}

// A log is what one process has said.
type log struct {
	proc.Result
	events []tap.Event
	// outside says, by its number, how a call reached outside the process.
	outside map[int]string
}

func (l *log) done() bool {
	return slices.ContainsFunc(l.events, func(e tap.Event) bool { return e.Done })
}

// writePlan returns the environment for a process that follows a plan.
func (p *processes) writePlan(plan tap.Plan) (env []string, err error) {
	file, err := os.CreateTemp(p.folder, "plan")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return []string{tap.PlanEnv + "=" + file.Name()}, json.NewEncoder(file).Encode(plan)
}

// testArgs chooses the top-level tests to run, or to skip. nil stands for the user's own choice.
func (p *processes) testArgs(run, skip []string) []string {
	anyOf := func(names []string) string {
		quoted := make([]string, len(names))
		for i, name := range names {
			quoted[i] = regexp.QuoteMeta(name)
		}
		return "^(" + strings.Join(quoted, "|") + ")$"
	}
	runPattern, skipPattern := p.flags.Run, p.flags.Skip
	if run != nil {
		runPattern = anyOf(run)
	}
	if skip != nil {
		skipPattern = strings.TrimSuffix(anyOf(skip)+"|"+skipPattern, "|")
	}
	return slices.Concat([]string{"-test.run=" + runPattern, "-test.skip=" + skipPattern}, p.flags.Bench)
}

// run has a process follow a plan, in a folder that is as the user has it.
func (p *processes) run(ctx context.Context, plan tap.Plan, args []string, timeout time.Duration) (*log, error) {
	plan.Log, plan.Trace = filepath.Join(p.folder, "log"), filepath.Join(p.folder, "trace")
	defer os.Remove(plan.Log)
	defer os.Remove(plan.Trace)
	env, err := p.writePlan(plan)
	if err != nil {
		return nil, err
	}
	dir, err := p.dirs.For(ctx, p.bin, true)
	if err != nil {
		return nil, err
	}
	before := tree.Read(dir, watchLimit)
	res, err := proc.Run(ctx, proc.Cmd{
		Path: p.bin.Path, Args: args, Dir: dir, Merge: true, Timeout: timeout,
		Env: slices.Concat(p.bin.Variant.Environ(), workload.ProcsEnv(p.settings.Procs()[0]), env),
	})
	if err != nil {
		return nil, err
	}
	after := tree.Read(dir, watchLimit)
	p.wrote = before != nil && after != nil && len(after.ChangedSince(before)) > 0

	l := &log{Result: res}
	lines, _ := os.ReadFile(plan.Log) // one that ends early has none, and its Result says why
	for line := range bytes.Lines(lines) {
		var e tap.Event
		if json.Unmarshal(line, &e) == nil {
			l.events = append(l.events, e)
		}
	}
	// The trace of a process that crashed has no end.
	if l.done() || res.ExitCode == tap.GaveUp {
		l.outside, err = readOutside(ctx, plan.Trace)
	}
	return l, err
}

// topLevel returns the test function of which a test is part.
func topLevel(test string) string {
	name, _, _ := strings.Cut(test, "/")
	return name
}
