package service

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/proc"
	"github.com/pitstop/pitstop/internal/workload/program"
)

const (
	// longestStart is how long a server may take to listen, unless -budget is shorter.
	longestStart = 30 * time.Second
	// longestStop is how long it may take to end after an interrupt.
	longestStop = 3 * time.Second
)

//go:embed agent.go.txt
var agentSource []byte

// withAgent makes a main package serve its profiles, whether or not it imports net/http/pprof.
func withAgent(v variant.Variant, mainDir string) variant.Variant {
	// Go 1.24 cannot add a package to the standard library through an overlay, and few servers use this one.
	const host = "net/http/cgi"
	return v.With(map[string][]byte{
		filepath.Join(v.Project.Go.GOROOT, "src", host, "pitstop_server.go"): agentSource,
		filepath.Join(mainDir, "pitstop_server.go"):                          []byte("package main\n\nimport _ \"" + host + "\"\n"),
	})
}

// A server is a running program that has the agent.
type server struct {
	*proc.Process
	name string
	// urlFile is where the agent writes the URL of the profiles, and a newline.
	urlFile string
}

// serve builds and starts a server, watches it under the load, and stops it.
func (p *Plan) serve(ctx context.Context, v variant.Variant) (*Observation, error) {
	prog, err := program.Open(ctx, v.Project, p.settings, *cmp.Or(p.opts.Program, new(program.Spec)))
	if err != nil {
		return nil, err
	}
	p.settings.Progress.Step("building %s for profiling", prog.Main.ImportPath)
	bin, err := binaries.Build(ctx, withAgent(v, prog.Main.Dir), binaries.Program(prog.Main), binaries.Options{Strip: true})
	if err != nil {
		return nil, err
	}
	procs := p.settings.Procs()
	cmd, done, err := prog.Cmd(bin, procs[len(procs)-1])
	if err != nil {
		return nil, err
	}
	defer done()
	// Short generations keep the memory that reading a trace takes small.
	cmd.Env = append(cmd.Env, strings.TrimSuffix("GODEBUG=traceadvanceperiod=100000000,"+v.Getenv("GODEBUG"), ","))
	s, err := p.start(ctx, prog.Name(), cmd)
	if err != nil {
		return nil, err
	}
	defer s.stop()
	began := time.Now()
	if err := p.awaitListening(ctx, s); err != nil {
		return nil, err
	}
	seen, err := p.watch(ctx, s.name, time.Since(began))
	died := s.hasEnded()
	p.settings.Progress.Step("stopping %s", s.name)
	res := s.stop()
	switch {
	case err != nil && died:
		return nil, problem.New("%s ended with exit status %d before anything was collected", s.name, res.ExitCode).Showing(p.Harmless(res.Output())).Advise("Mend that first.")
	case err != nil:
		return nil, err
	case died:
		seen.warn("%s ended under the load, with exit status %d. Its last words: %q.", s.name, res.ExitCode, p.Harmless(lastWords(res.Output())))
	}
	seen.Pkg = prog.Main.ImportPath
	return seen, nil
}

func (p *Plan) start(ctx context.Context, name string, cmd proc.Cmd) (*server, error) {
	for _, address := range p.addresses() {
		if isListening(address) {
			return nil, problem.New("something already listens at %s, so the load would not reach the server that pitstop starts", address).
				Advise("Stop it or choose another port; or, to diagnose it as it runs, name its URL.").Try("pitstop diagnose http://%s -load 'GET /PATH'", address)
		}
	}
	folder, err := p.scratch.Mkdir("server")
	if err != nil {
		return nil, err
	}
	s := &server{name: name, urlFile: filepath.Join(folder, "url")}
	cmd.Env = append(cmd.Env, "PITSTOP_SERVE="+rand.Text()+","+s.urlFile)
	const slack = 2 * time.Minute // for slow answers
	cmd.Merge, cmd.Timeout = true, longestStart+p.opts.Duration+slack
	// After Ctrl-C too, it is stopped gently.
	s.Process, err = proc.Start(context.WithoutCancel(ctx), cmd)
	return s, err
}

// awaitListening waits until the server listens wherever the load goes, and sets the plan's URL to that of its profiles.
func (p *Plan) awaitListening(ctx context.Context, s *server) (err error) {
	silent, limit := p.addresses(), min(longestStart, cmp.Or(p.opts.Budget, longestStart))
	where := strings.Join(silent, ", ")
	p.settings.Progress.Step("waiting for %s to listen at %s", s.name, where)
	for deadline := time.Now().Add(limit); sleep(ctx, 20*time.Millisecond); {
		silent = slices.DeleteFunc(silent, isListening)
		written, _ := os.ReadFile(s.urlFile)
		var cause *problem.Error
		switch profiles, isWhole := strings.CutSuffix(string(written), "\n"); {
		case len(silent) == 0 && isWhole:
			p.url, err = url.Parse(profiles)
			return err
		case s.hasEnded():
			cause = problem.New("%s ended with exit status %d before it listened at %s", s.name, s.stop().ExitCode, where)
		case time.Now().Before(deadline):
			continue
		case len(silent) == 0:
			return problem.New("%s listens, but could not open a loopback port for its profiles", s.name).Advise("Start it yourself with net/http/pprof, and name its URL.")
		default:
			cause = problem.New("%s did not listen at %s within %v", s.name, strings.Join(silent, ", "), limit)
		}
		return cause.Showing(p.Harmless(s.stop().Output())).Advise("Check that the arguments after -- make it listen on the port in -load.")
	}
	return ctx.Err()
}

// addresses lists each host:port that the load goes to.
func (p *Plan) addresses() []string {
	var addresses []string
	for _, r := range p.requests {
		addresses = append(addresses, address(r.url))
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

func isListening(address string) bool {
	conn, err := net.DialTimeout("tcp", address, time.Second)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// stop ends the server as Ctrl-C would, and returns how it ended. It may be called again.
func (s *server) stop() proc.Result {
	res, _ := s.Stop(longestStop)
	return res
}

func (s *server) hasEnded() bool {
	select {
	case <-s.Done():
		return true
	default:
		return false
	}
}

var crashLine = regexp.MustCompile(`(?m)^(panic|fatal error): .*`)

// lastWords returns the line that says why a program crashed, or else its last.
func lastWords(output string) string {
	output = strings.TrimSpace(output)
	return problem.Excerpt(cmp.Or(crashLine.FindString(output), output[strings.LastIndexByte(output, '\n')+1:]), 1)
}
