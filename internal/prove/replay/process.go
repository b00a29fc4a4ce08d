package replay

import (
	"bufio"
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/gotool"
	"github.com/pitstop/pitstop/internal/build/testflags"
	"github.com/pitstop/pitstop/internal/prove/overlaid/fixed"
	"github.com/pitstop/pitstop/internal/prove/overlaid/harness"
	"github.com/pitstop/pitstop/internal/prove/replay/player"
	"github.com/pitstop/pitstop/internal/sys/confine"
	"github.com/pitstop/pitstop/internal/sys/proc"
)

const (
	// startPatience is how long the tests may take to give their calls, and lifetime how long a process may live.
	startPatience, lifetime = time.Minute, 10 * time.Minute
	// oldMemory bounds what a case takes on the old side. The new side gets four times as much.
	oldMemory = 256 << 20
)

// A process is one side's test binary, after its tests have run.
type process struct {
	child    *proc.Process
	pipes    []*os.File
	requests *gob.Encoder
	replies  *gob.Decoder
	flush    func() error

	recording player.Recording
	// cpu is what it had used at its last answer.
	cpu time.Duration
	// ended is set once it has; reason is then why, in its own words.
	ended  bool
	reason string
}

// A noCalls means that a side's tests ended the process before it had handed in their calls.
type noCalls struct {
	reason string
	// culprit is the test that did, if that is known.
	culprit string
}

func (e noCalls) Error() string { return e.reason }

// start runs the named tests and benchmarks on one side, or all of them for none.
func (h *host) start(ctx context.Context, side int, tests []string, keysOnly bool) (*process, error) {
	cmd, err := h.command(ctx, side, tests)
	if err != nil {
		return nil, err
	}
	childRequests, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	replies, childReplies, err := os.Pipe()
	if err != nil {
		childRequests.Close()
		requests.Close()
		return nil, err
	}
	out := bufio.NewWriterSize(requests, 64<<10)
	p := &process{pipes: []*os.File{requests, replies}, requests: gob.NewEncoder(out), flush: out.Flush, replies: gob.NewDecoder(replies)}
	cmd.Files = []*os.File{childRequests, childReplies}
	p.child, err = proc.Start(ctx, cmd)
	childRequests.Close()
	childReplies.Close()
	if err != nil {
		p.stop()
		return nil, err
	}
	setup := player.Setup{Views: h.views, Blocks: len(h.Blocks[side].Blocks), Root: h.root, Temp: h.temp, Memory: oldMemory << (2 * side), KeysOnly: keysOnly}
	setup.Sources = h.sourceFolders()
	for id, isNear := range nearBlocks(h.Blocks)[side] {
		if isNear {
			setup.Near = append(setup.Near, id)
		}
	}
	late := time.AfterFunc(startPatience, func() { p.child.Stop(0) })
	defer late.Stop()
	if p.send(setup) == nil && p.replies.Decode(&p.recording) == nil {
		p.cpu = p.recording.CPU
		return p, nil
	}
	res := p.stop()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return nil, noCalls{reason: exitReason(res), culprit: culprit(res)}
}

// sourceFolders lists where runtime.Caller may lead on either side, the longest first.
func (h *host) sourceFolders() (folders []string) {
	for side, v := range h.Sides {
		folders = append(folders, v.Project.Root, h.Copies[side].Dir(&gotool.Package{Dir: v.Project.Root}))
	}
	slices.SortFunc(folders, func(a, b string) int { return len(b) - len(a) })
	return folders
}

func (h *host) command(ctx context.Context, side int, tests []string) (proc.Cmd, error) {
	run, bench := h.Flags.Run, "."
	if tests != nil {
		run, bench = "^$", "^"+serverName+"$"
	}
	for _, name := range tests {
		// A slash at the end leaves out the subtests.
		name, isAlone := strings.CutSuffix(name, "/")
		switch pattern := "|" + testflags.Pattern(name); {
		case strings.HasPrefix(name, "Benchmark"):
			bench += pattern
		case isAlone:
			run += pattern + "/^$"
		default:
			run += pattern
		}
	}
	skip := slices.Clone(h.skip)
	if h.Flags.Skip != "" {
		skip = append(skip, h.Flags.Skip)
	}
	// Three rounds tell the calls in a benchmark's loop from those of its set-up.
	args := []string{"-test.run=" + run, "-test.bench=" + bench, "-test.benchtime=3x", "-test.skip=" + strings.Join(skip, "|")}
	bin := h.binaries[side]
	cmd := proc.Cmd{
		Path: bin.Path, Args: append(args, h.Flags.Bench...), Dir: h.dir, Timeout: lifetime,
		Env: append(bin.Variant.Environ(), fixed.Env, "TMPDIR="+h.temp, "HOME="+h.temp, "GOTRACEBACK=single"),
	}
	if !h.Confined {
		return cmd, nil
	}
	return confine.Command(ctx, cmd, confine.Access{Write: []string{h.root, h.temp}, Read: []string{bin.Variant.Project.Go.GOROOT}})
}

func (p *process) send(message any) error {
	if err := p.requests.Encode(message); err != nil {
		return err
	}
	return p.flush()
}

// ask returns the replies to a request. If a case ends the process, the last reply says so.
func (p *process) ask(request player.Request) (replies []player.Reply, cpu time.Duration) {
	for err := p.send(request); err == nil; {
		var reply player.Reply
		if err = p.replies.Decode(&reply); err != nil {
			break
		}
		if reply.End {
			cpu, p.cpu = reply.CPU-p.cpu, reply.CPU
			return replies, cpu
		}
		replies = append(replies, reply)
	}
	res := p.stop()
	status := res.ExitCode
	if status < 0 {
		status = harness.ExitOther // killed from outside, which says nothing of the code
	}
	p.reason = exitReason(res)
	// On a goroutine that the call has started, nothing recovers from the stop.
	if strings.Contains(p.reason, player.Stopped) {
		status = harness.ExitSteps
	}
	// A goroutine may crash after its case has returned.
	replies = replies[:min(len(replies), max(0, len(request.Cases)-1))]
	return append(replies, player.Reply{Outcome: harness.Outcome{Seen: []harness.Observation{player.Ending(status)}}}), res.CPU - p.cpu
}

// stop ends the process, which exits by itself when its pipe closes.
func (p *process) stop() proc.Result {
	p.ended = true
	for _, pipe := range p.pipes {
		pipe.Close()
	}
	if p.child == nil {
		return proc.Result{}
	}
	select {
	case <-p.child.Done():
	case <-time.After(5 * time.Second):
	}
	res, _ := p.child.Stop(0) // the caller asks its context whether it was interrupted
	return res
}

func exitReason(res proc.Result) string {
	for line := range strings.Lines(string(res.Stderr)) {
		if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
			return fmt.Sprintf("%.200q", strings.TrimSpace(line))
		}
	}
	return fmt.Sprint("exit status ", res.ExitCode)
}

var testInStack = regexp.MustCompile(`\.((?:Test|Benchmark|Example|Fuzz)\w+)[.( ]`)

// culprit returns the test that a crash's stack names, or "".
func culprit(res proc.Result) string {
	for _, match := range testInStack.FindAllSubmatch(res.Stderr, -1) {
		if name := string(match[1]); name != "TestMain" && name != serverName {
			return name
		}
	}
	return ""
}
