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
	}
}

// serviceOptions also reports whether any of the flags was given.
func (c *call) serviceOptions() (service.Options, bool) {
	o := service.Options{
		Duration: c.flags.Duration("duration"), Loads: c.flags.StringSlice("load"), Headers: c.flags.StringSlice("header"),
		Clients: c.flags.Int("clients"), Rate: c.flags.Float("rate"),
	}
	if c.flags.IsSet("budget") {
		o.Duration = min(o.Duration, max(c.Budget, time.Second))
	}
	if body := c.flags.String("body"); body != "" {
		o.BodyFile = c.Path(body)
	}
	return o, slices.ContainsFunc(serviceFlags(), func(f cli.Flag) bool { return c.flags.IsSet(f.Names()[0]) })
}
