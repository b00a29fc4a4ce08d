// Package doctor is the doctor command: what disturbs measurements on this
// machine, and how small a change it can resolve. It changes no setting.
package doctor

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/command/job"
	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

// The statuses of a check.
const (
	statusOK      = "ok"
	statusWarn    = "warn"
	statusUnknown = "unknown"
)

// loadWindow is how long other work is watched for.
const loadWindow = time.Second

// Run puts the checks into the report.
func Run(ctx context.Context, j *job.Job) error {
	r := j.Report
	m := machine{files: os.DirFS("/"), goos: runtime.GOOS, cpus: runtime.NumCPU()}
	tool, err := gotool.Find(ctx, j.Dir, nil, j.Scratch)
	if err != nil {
		r.Checks = append(r.Checks, report.Check{Name: "go", Status: statusWarn, Value: problem.FirstLine(err), Advice: "pitstop needs a working go command, 1.24 or later, on PATH."})
	} else {
		r.Run.Go = tool.GOVERSION
		r.Checks = append(r.Checks, toolchain(tool), environment(tool.GOFLAGS, os.Getenv))
	}
	j.Progress.Step("watching the machine")
	load := m.load(func() {
		select {
		case <-time.After(loadWindow):
		case <-ctx.Done():
		}
	})
	r.Checks = append(r.Checks, m.cores(), m.quota(), m.governor(), m.turbo(), load)
	resolved := report.Check{Name: "resolution", Status: statusUnknown, Value: "cannot be measured without the go command"}
	if tool != nil {
		resolved = resolution(ctx, j)
	}
	r.Checks = append(r.Checks, resolved)
	r.Summary = summary(r.Checks)
	return ctx.Err()
}

func toolchain(tool *gotool.Tool) report.Check {
	c := report.Check{Name: "go", Status: statusOK, Value: fmt.Sprintf("%s %s/%s", tool.GOVERSION, tool.GOOS, tool.GOARCH)}
	switch {
	case tool.GOOS != runtime.GOOS || tool.GOARCH != runtime.GOARCH:
		c.Status, c.Advice = statusWarn, fmt.Sprintf("It builds for another machine than this %s/%s. Unset GOOS and GOARCH.", runtime.GOOS, runtime.GOARCH)
	case tool.IsNewer():
		c.Status, c.Advice = statusWarn, "pitstop was built with an older Go, and refuses code that uses what is new. Build it again: "+tool.InstallCommand()
	case !tool.AtLeast("go1.25"):
		c.Status, c.Advice = statusWarn, "This linker cannot align functions, so layout alone moves a tight loop by about 10% and verdicts take longer. Use Go 1.25 or later."
	}
	return c
}

// slowing matches the flags that instrument code, or turn off optimisation or inlining.
var slowing = regexp.MustCompile(`^--?((race|msan|asan)(=true|=1)?$|gcflags=(.*[= ])?-[Nl]( |$))`)

// environment looks for settings under which benchmarks time other code than ships.
func environment(goflags string, getenv func(string) string) report.Check {
	var found []string
	for _, flag := range gotool.SplitGOFLAGS(goflags) {
		if slowing.MatchString(flag) {
			found = append(found, "GOFLAGS has "+flag)
		}
	}
	for _, name := range []string{"GOGC", "GOMEMLIMIT", "GOMAXPROCS", "GODEBUG"} {
		if value := getenv(name); value != "" {
			found = append(found, name+"="+value)
		}
	}
	if len(found) == 0 {
		return report.Check{Name: "environment", Status: statusOK, Value: "nothing that changes the compiler's or the runtime's work"}
	}
	return report.Check{Name: "environment", Status: statusWarn, Value: strings.Join(found, ", "), Advice: "Benchmarks inherit this. Unset it, unless your program runs with it too."}
}

func summary(checks []report.Check) string {
	byStatus := map[string][]string{}
	for _, c := range checks {
		byStatus[c.Status] = append(byStatus[c.Status], c.Name)
	}
	sentence := "Nothing that could be read disturbs measurements."
	if names := byStatus[statusWarn]; len(names) > 0 {
		sentence = "Worth a look: " + strings.Join(names, ", ") + "."
	}
	if names := byStatus[statusUnknown]; len(names) > 0 {
		sentence += " Could not be read: " + strings.Join(names, ", ") + "."
	}
	return sentence + " No setting was changed."
}
