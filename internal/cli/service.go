package cli

import (
	"cmp"
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/workload/program"
	"github.com/pitstop/pitstop/internal/workload/service"
)

// loadFlags are for commands that put a server under load.
func loadFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "load", Usage: "send `'METHOD PATH-or-URL'` to the service, over and over; {port} is a free port; may be repeated"},
		&cli.StringFlag{Name: "requests", Usage: "send the requests in `FILE`, in either of vegeta's formats, over and over", TakesFile: true},
		&cli.IntFlag{Name: "clients", DefaultText: "8 for each -load and for -requests", Usage: "keep `N` requests in flight"},
		&cli.FloatFlag{Name: "rate", DefaultText: "no limit", Usage: "send `N` requests a second; latency runs from when each was due"},
		&cli.StringFlag{Name: "body", Usage: "send `FILE` with each request of the load but GET and HEAD", TakesFile: true},
		&cli.StringSliceFlag{Name: "header", Usage: "send `'Name: value'` with every request; may be repeated"},
		&cli.StringFlag{Name: "cert", Usage: "show a service the client certificate in the PEM `FILE`", TakesFile: true},
		&cli.StringFlag{Name: "key", DefaultText: "in the file of -cert", Usage: "take the client certificate's key from the PEM `FILE`", TakesFile: true},
		&cli.StringFlag{Name: "cacert", DefaultText: "the system's", Usage: "trust the authorities in the PEM `FILE` for a service's certificate", TakesFile: true},
	}
}

// serviceFlags are for diagnosing a running service, or a server that pitstop starts.
func serviceFlags() []cli.Flag {
	return append(loadFlags(), &cli.DurationFlag{Name: "duration", Value: 10 * time.Second, Usage: "watch a service for `DURATION`"})
}

// serviceOptions also reports whether any of the flags was given.
func (c *call) serviceOptions() (service.Options, bool) {
	file := func(flag string) string {
		if c.flags.String(flag) == "" {
			return ""
		}
		return c.Path(c.flags.String(flag))
	}
	o := service.Options{
		Duration: c.flags.Duration("duration"), Loads: c.flags.StringSlice("load"), Headers: c.flags.StringSlice("header"),
		Clients: c.flags.Int("clients"), Rate: c.flags.Float("rate"), RequestsFile: file("requests"), Dir: c.Dir,
		BodyFile: file("body"), CertFile: file("cert"), KeyFile: file("key"), CAFile: file("cacert"),
	}
	// The default budget does not cut a -duration that the user gave.
	if c.flags.IsSet("budget") {
		o.Budget = c.Budget
	}
	return o, slices.ContainsFunc(serviceFlags(), func(f cli.Flag) bool { return c.flags.IsSet(f.Names()[0]) })
}

// programAndLoad returns how tune or compare is to run a main package, and the load that it serves.
// Either is nil if there is none. A server that takes no arguments needs no --.
func (c *call) programAndLoad() (*program.Spec, *service.Options, error) {
	spec, err := c.programSpec()
	load, isGiven := c.serviceOptions()
	switch {
	case err != nil || !isGiven:
		return spec, nil, err
	case !load.HasLoad():
		return nil, nil, problem.New("a flag such as -header or -rate shapes a load, and there is no -load and no -requests").
			Advise("Say what to send to the server.").Try("pitstop %s ./cmd/server -load 'GET /PATH' -- -addr 127.0.0.1:{port}", c.flags.Name)
	case c.flags.IsSet("bench"):
		return nil, nil, problem.New("a load makes the server the workload, so -bench has nothing to choose").Advise("Leave out one of the two.")
	case slices.ContainsFunc(c.args, service.IsURL):
		return nil, nil, problem.New("%s builds and starts the server itself, so it takes no URL of a running one", c.flags.Name).
			Advise("Name the server's main package, and give its arguments after --.").Try("pitstop %s ./cmd/server -load 'GET /PATH' -- -addr 127.0.0.1:{port}", c.flags.Name)
	}
	load.Program = cmp.Or(spec, new(program.Spec))
	return load.Program, &load, nil
}
