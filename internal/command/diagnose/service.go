package diagnose

import (
	"context"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/build/variant"
	"github.com/pitstop/pitstop/internal/finding"
	"github.com/pitstop/pitstop/internal/finding/saved"
	"github.com/pitstop/pitstop/internal/finding/waiting"
	"github.com/pitstop/pitstop/internal/record"
	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/service"
)

// longestStart is how long a server may take to listen, unless -budget is shorter.
const longestStart = 30 * time.Second

// service diagnoses a running service, or starts the one that the patterns name.
func (in *inquiry) service(ctx context.Context, t saved.Args) error {
	switch {
	case len(t.Files) > 0 || len(t.URLs) > 1 || in.opts.Race:
		return problem.New("a service is diagnosed by itself, with no other URL, no files and no -race").Advise("Give one URL, or one main package and -load.")
	case len(t.URLs) == 1 && in.opts.Program != nil:
		return problem.New("a URL names a service that is running, and -- asks for one to be started").
			Advise("Leave out one of the two.").Try("pitstop diagnose . -load 'GET http://127.0.0.1:8080/PATH' -- ARGS")
	case len(t.URLs) == 0 && len(in.opts.Service.Loads) == 0:
		return problem.New("-duration, -header, -clients, -rate and -body are for a service, and there is no URL and no -load").
			Advise("For benchmarks and programs, -budget bounds the time.").Try("pitstop diagnose http://localhost:6060 -duration 30s")
	case len(t.URLs) == 0:
		return in.server(ctx, t.Patterns)
	}
	plan, err := service.NewPlan(t.URLs[0], in.opts.Service)
	if err != nil {
		return err
	}
	in.openQuietly(ctx, t.Patterns)
	seen, err := plan.Watch(ctx, in.Progress, in.Scratch, plan.Name())
	if err != nil {
		return err
	}
	seen.Saved = true // it may have been built from other source
	return in.addObservation(ctx, plan, seen)
}

// server starts a main package, loads it, stops it and diagnoses it.
func (in *inquiry) server(ctx context.Context, patterns []string) error {
	plan, err := service.NewPlan("", in.opts.Service)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(plan.Addresses(), isListening); i >= 0 {
		return problem.New("something already listens at %s, so the load would not reach the server that pitstop starts", plan.Addresses()[i]).
			Advise("Stop it or choose another port; or, to diagnose it as it runs, name its URL.").Try("pitstop diagnose http://%s -load 'GET /PATH'", plan.Addresses()[i])
	}
	p, err := in.OpenReadable(ctx, patterns)
	if err != nil {
		return err
	}
	in.variant = variant.Of(p)
	spec := in.opts.Program
	if spec == nil {
		spec = new(workload.ProgramSpec)
	}
	prog, err := workload.OpenProgram(ctx, in.Job, p, spec)
	if err != nil {
		return err
	}
	const slack = 2 * time.Minute // for slow answers
	server, err := record.New(in.Job, in.variant).StartServer(ctx, prog, longestStart+plan.Duration()+slack)
	if err != nil {
		return err
	}
	defer server.Close()
	if err := in.awaitServer(ctx, server, plan, prog.Name()); err != nil {
		return err
	}
	seen, err := plan.Watch(ctx, in.Progress, in.Scratch, prog.Name())
	died, res := server.HasEnded(), server.Close()
	res.Stdout = []byte(plan.Scrub(res.Output()))
	switch {
	case err != nil && died:
		return problem.New("%s ended with exit status %d as the load began", prog.Name(), res.ExitCode).Showing(res.Output()).Advise("Mend that first.")
	case err != nil:
		return err
	case died:
		res.Stdout, res.Stderr = nil, res.Stdout
		in.Report.Warn("%s ended under the load, with exit status %d%s.", prog.Name(), res.ExitCode, lastWords(res))
	}
	seen.Pkg = prog.Main.ImportPath
	return in.addObservation(ctx, plan, seen)
}

func isListening(address string) bool {
	conn, err := net.DialTimeout("tcp", address, time.Second)
	if err == nil {
		conn.Close()
	}
	return err == nil
}

// awaitServer waits until the server listens wherever the load goes.
func (in *inquiry) awaitServer(ctx context.Context, server *record.Server, plan *service.Plan, name string) error {
	silent, limit := plan.Addresses(), min(longestStart, in.left())
	in.Progress.Step("waiting for %s to listen at %s", name, strings.Join(silent, ", "))
	const advice = "Check that the arguments after -- make it listen on the port in -load."
	for deadline := time.Now().Add(limit); ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		if silent = slices.DeleteFunc(silent, isListening); len(silent) == 0 && server.URL() != "" {
			return plan.ServedAt(server.URL())
		}
		where := strings.Join(plan.Addresses(), ", ")
		if server.HasEnded() {
			res := server.Close()
			return problem.New("%s ended with exit status %d before it listened at %s", name, res.ExitCode, where).Showing(plan.Scrub(res.Output())).Advise(advice)
		}
		if time.Now().After(deadline) {
			return problem.New("%s did not listen at %s within %v", name, where, limit).Showing(plan.Scrub(server.Close().Output())).Advise(advice)
		}
	}
	return ctx.Err()
}

func (in *inquiry) addObservation(ctx context.Context, plan *service.Plan, seen *service.Observation) error {
	in.addEvidence(seen.Evidence, seen.Warnings)
	in.join(ctx, &seen.Recording)
	in.findWaits(ctx, waiting.Recorded{Recording: &seen.Recording, TraceFile: seen.TraceFile, Series: &seen.Series})
	for _, e := range in.Report.Evidence {
		if e.TraceFacts != nil {
			for i, span := range e.Spans {
				e.Spans[i].Name = plan.Scrub(span.Name)
			}
		}
	}
	in.Report.Summary = finding.NothingFound
	return nil
}
