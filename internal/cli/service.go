package cli

import (
	"slices"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/pitstop/pitstop/internal/workload/service"
)

// serviceFlags are for diagnosing a running service, or a server that pitstop starts.
func serviceFlags() []cli.Flag {
	return []cli.Flag{
		&cli.DurationFlag{Name: "duration", Value: 10 * time.Second, Usage: "watch a service for `DURATION`"},
		&cli.StringSliceFlag{Name: "load", Usage: "send `'METHOD PATH-or-URL'` to the service meanwhile; may be repeated"},
		&cli.IntFlag{Name: "clients", DefaultText: "8 for each -load", Usage: "keep `N` requests in flight"},
		&cli.FloatFlag{Name: "rate", DefaultText: "no limit", Usage: "send at most `N` requests a second"},
		&cli.StringFlag{Name: "body", Usage: "send `FILE` with each request of the load but GET and HEAD", TakesFile: true},
		&cli.StringSliceFlag{Name: "header", Usage: "send `'Name: value'` with the load and when asking for profiles; may be repeated"},
		&cli.StringFlag{Name: "cert", Usage: "show a service the client certificate in the PEM `FILE`", TakesFile: true},
		&cli.StringFlag{Name: "key", DefaultText: "in the file of -cert", Usage: "take the client certificate's key from the PEM `FILE`", TakesFile: true},
		&cli.StringFlag{Name: "cacert", DefaultText: "the system's", Usage: "trust the authorities in the PEM `FILE` for a service's certificate", TakesFile: true},
	}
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
		Clients: c.flags.Int("clients"), Rate: c.flags.Float("rate"),
		BodyFile: file("body"), CertFile: file("cert"), KeyFile: file("key"), CAFile: file("cacert"),
	}
	// The default budget does not cut a -duration that the user gave.
	if c.flags.IsSet("budget") {
		o.Budget = c.Budget
	}
	return o, slices.ContainsFunc(serviceFlags(), func(f cli.Flag) bool { return c.flags.IsSet(f.Names()[0]) })
}
