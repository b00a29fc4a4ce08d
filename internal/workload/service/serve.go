package service

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/binaries"
	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/program"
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

// serve builds and starts a server, watches it under the load, and stops it.
func (p *Plan) serve(ctx context.Context, v variant.Variant) (*Observation, error) {
	if err := p.checkHosts(ctx); err != nil {
		return nil, err
	}
	prog, err := program.Open(ctx, v.Project, p.settings, *cmp.Or(p.opts.Program, new(program.Spec)))
	if err != nil {
		return nil, err
	}
	p.settings.Progress.Step("building %s for profiling", prog.Main.ImportPath)
	bin, err := binaries.Build(ctx, withAgent(v, prog.Main.Dir), binaries.Program(prog.Main), binaries.Options{Strip: true})
	if err != nil {
		return nil, err
	}
	folder, err := p.scratch.Mkdir("server")
	if err != nil {
		return nil, err
	}
	// The agent writes the URL of the profiles there, and a newline.
	urlFile := filepath.Join(folder, "url")
	procs := p.settings.Procs()
	const slack = 2 * time.Minute // for slow answers
	p.settings.Progress.Step("starting %s", prog.Name())
	s, err := p.start(ctx, launch{program: prog, bin: bin, procs: procs[len(procs)-1], life: p.opts.Duration + slack, grace: longestStop, env: []string{
		"PITSTOP_SERVE=" + rand.Text() + "," + urlFile,
		// Short generations keep the memory that reading a trace takes small.
		strings.TrimSuffix("GODEBUG=traceadvanceperiod=100000000,"+v.Getenv("GODEBUG"), ","),
	}})
	if failure := workload.AsFailure(err); failure != nil {
		return nil, failure.Problem()
	}
	if err != nil {
		return nil, err
	}
	defer s.stop()
	written, _ := os.ReadFile(urlFile)
	profiles, isWhole := strings.CutSuffix(string(written), "\n")
	if s.url, err = url.Parse(profiles); err != nil || !isWhole {
		return nil, problem.New("%s listens, but could not open a loopback port for its profiles", s.name).Advise("Start it yourself with net/http/pprof, and name its URL.")
	}
	seen, err := s.watch(ctx, s.name, s.startup)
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
