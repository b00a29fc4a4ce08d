package service

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/program"
)

const (
	// usualStart is how long a server may take to listen, where no -budget was given.
	usualStart = 30 * time.Second
	// slowStart is the wait after which pitstop says what it is waiting for.
	slowStart = 3 * time.Second
	// longestStop is how long a server may take to end after an interrupt.
	longestStop = 3 * time.Second
)

// A launch says how to start a server.
type launch struct {
	program *program.Program
	bin     *binaries.Binary
	procs   int // GOMAXPROCS; 0 for the environment's
	env     []string
	// life is how long it may run once it listens, and grace how long after an interrupt.
	life, grace time.Duration
}

// A server is a running program. Its plan has the port that it was given.
type server struct {
	*Plan
	process *proc.Process
	name    string
	grace   time.Duration
	started time.Time
	// startup is how long it took to listen.
	startup time.Duration
	// closeInput is called once it has ended.
	closeInput func()
}

// startLimit is how long a server may take to get ready.
func (p *Plan) startLimit() time.Duration {
	if p.opts.Budget == 0 {
		return usualStart
	}
	return min(max(usualStart, p.opts.Budget/5), p.opts.Budget)
}

// start returns a server that listens wherever the load goes. The caller must stop it.
// The error is a *workload.Failure where the server is at fault.
func (p *Plan) start(ctx context.Context, l launch) (*server, error) {
	// Any process may take a free port before the server gets to it.
	const attempts = 3
	for attempt := 1; ; attempt++ {
		s, err := p.spawn(ctx, l)
		if err != nil {
			return nil, err
		}
		if err = s.awaitListening(ctx); err == nil {
			return s, nil
		}
		lostPort := strings.Contains(s.stop().Output(), fmt.Sprintf(":%d: bind: ", s.port))
		if !lostPort || attempt == attempts {
			return nil, err
		}
	}
}

func (p *Plan) spawn(ctx context.Context, l launch) (*server, error) {
	bound, err := p.withFreePort()
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(bound.addresses(), isListening); i >= 0 {
		return nil, portTaken(bound.addresses()[i])
	}
	cmd, closeInput, err := l.program.Cmd(l.bin, l.procs)
	if err != nil {
		return nil, err
	}
	marked := slices.DeleteFunc(os.Environ(), func(entry string) bool { return !hasPortMark(entry) })
	cmd.Args, cmd.Env = slices.Clone(cmd.Args), slices.Concat(marked, cmd.Env, l.env)
	for _, words := range [][]string{cmd.Args, cmd.Env} {
		for i, word := range words {
			words[i] = bound.fillPort(word)
		}
	}
	cmd.Merge, cmd.Timeout = true, p.startLimit()+l.life+2*l.grace
	s := &server{Plan: bound, name: l.program.Name(), grace: l.grace, started: time.Now(), closeInput: closeInput}
	// After Ctrl-C too, it is stopped gently.
	if s.process, err = proc.Start(context.WithoutCancel(ctx), cmd); err != nil {
		closeInput()
		return nil, err
	}
	return s, nil
}

func portTaken(address string) error {
	return problem.New("something already listens at %s, so the load would not reach the server that pitstop starts", address).
		Advise("No request was sent to it. Stop it, or write {port} for the port, in the URL and after --, and pitstop takes a free one.")
}

func (s *server) awaitListening(ctx context.Context) error {
	note := time.AfterFunc(slowStart, func() {
		s.settings.Progress.Step("waiting up to %v for %s to listen at %s", s.startLimit(), s.name, strings.Join(s.addresses(), ", "))
	})
	defer note.Stop()
	silent := s.addresses()
	for pause := time.Millisecond; sleep(ctx, pause); pause = min(pause+time.Millisecond, 20*time.Millisecond) {
		silent = slices.DeleteFunc(silent, isListening)
		s.startup = time.Since(s.started)
		switch {
		case s.hasEnded():
			return s.endedEarly("before it listened at "+strings.Join(s.addresses(), ", "), checkArguments)
		case len(silent) == 0:
			return s.checkOwnsPorts()
		case s.startup > s.startLimit():
			return s.neverListened(silent)
		}
	}
	return ctx.Err()
}

// checkOwnsPorts refuses a port that another process took while the server was starting.
func (s *server) checkOwnsPorts() error {
	ports, known := s.process.Ports()
	for _, address := range s.addresses() {
		if !known || slices.Contains(ports, portOf(address)) {
			continue
		}
		// A process that is ending has closed its files before it is seen to end.
		if s.endsSoon() {
			return s.endedEarly("before any request was sent", "")
		}
		return portTaken(address)
	}
	return nil
}

const (
	checkArguments = "Check that the arguments after -- make it listen at the port that the load goes to."
	longerStart    = "If it needs longer to start, raise -budget: it gets a fifth of that."
)

func (s *server) neverListened(silent []string) error {
	how := fmt.Sprintf("did not listen at %s within %v", strings.Join(silent, ", "), s.startLimit())
	if ports, _ := s.process.Ports(); len(ports) > 0 {
		how += ", only at port " + strings.Trim(strings.ReplaceAll(fmt.Sprint(ports), " ", ", "), "[]")
	}
	return s.failure(how, checkArguments+" "+longerStart)
}

// endedEarly describes a server that has ended by itself.
func (s *server) endedEarly(when, advice string) error {
	res := s.stop()
	how := fmt.Sprintf("ended with exit status %d %s", res.ExitCode, when)
	if res.ExitCode < 0 {
		how = "was ended by a signal " + when
	}
	f := s.failure(how, advice)
	f.Why = s.Harmless(lastWords(res.Output()))
	return f
}

// failure stops the server, and describes it with what it printed last.
func (s *server) failure(how, advice string) *workload.Failure {
	output := strings.TrimSpace(s.stop().Output())
	if crash := crashLine.FindStringIndex(output); crash != nil {
		output = output[crash[0]:]
	} else {
		const lastLines = 10 // it may have logged every request
		lines := strings.Split(output, "\n")
		output = strings.Join(lines[max(len(lines)-lastLines, 0):], "\n")
	}
	const enough = 30 // lines of a stack
	return &workload.Failure{Name: s.name, How: how, Output: s.Harmless(problem.Excerpt(output, enough)), Advice: advice}
}

// stop ends the server as Ctrl-C would, and returns how it ended. It may be called again.
func (s *server) stop() proc.Result {
	res, _ := s.process.Stop(s.grace)
	s.closeInput()
	return res
}

func (s *server) hasEnded() bool {
	select {
	case <-s.process.Done():
		return true
	default:
		return false
	}
}

// endsSoon gives a server that may be crashing the time to end.
func (s *server) endsSoon() bool {
	select {
	case <-s.process.Done():
		return true
	case <-time.After(time.Second):
		return false
	}
}

var crashLine = regexp.MustCompile(`(?m)^(panic|fatal error): .*`)

// lastWords returns the line that says why a program crashed, or else its last.
func lastWords(output string) string {
	output = strings.TrimSpace(output)
	return problem.Excerpt(cmp.Or(crashLine.FindString(output), output[strings.LastIndexByte(output, '\n')+1:]), 1)
}
