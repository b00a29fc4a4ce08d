package service

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	pprof "github.com/google/pprof/profile"

	"github.com/pitstop/pitstop/internal/evidence/goroutines"
	"github.com/pitstop/pitstop/internal/evidence/profile"
	"github.com/pitstop/pitstop/internal/sys/textfile"
)

// profile fetches a profile as the service wrote it.
func (e *endpoint) profile(ctx context.Context, page page) (*profile.Profile, *failure) {
	data, failed := e.get(ctx, page)
	if failed != nil {
		return nil, failed
	}
	p, err := profile.Parse("", data)
	if err != nil {
		return nil, e.notProfile(e.base.JoinPath(page.name), "something else")
	}
	return p, nil
}

// between returns what a profile gained since an earlier one, which may be nil.
// Memory in use stays as it is. The work of serving the profiles is left out,
// and so are labels and comments, where a service may put a request's credentials.
func between(earlier, later *profile.Profile) (*profile.Profile, error) {
	p, err := pprof.ParseData(later.Data)
	if err != nil {
		return nil, err
	}
	if earlier != nil {
		if p, err = subtract(p, earlier); err != nil {
			return nil, err
		}
		p.DurationNanos = int64(later.Started.Sub(earlier.Started))
	}
	p.Sample = slices.DeleteFunc(p.Sample, func(s *pprof.Sample) bool { return slices.ContainsFunc(s.Location, servesProfiles) })
	p.Comments, p.DocURL = nil, ""
	for _, s := range p.Sample {
		s.Label = nil
		maps.DeleteFunc(s.NumLabel, func(key string, _ []int64) bool { return key != "bytes" }) // the size of an object
		for i, v := range s.Value {
			s.Value[i] = max(0, v)
		}
	}
	p.Comments = append(p.Comments, profile.OpsComment(0)) // or its duration would mark it as a delta
	var file bytes.Buffer
	if err := p.Compact().Write(&file); err != nil {
		return nil, err
	}
	return profile.Parse("", file.Bytes())
}

func subtract(p *pprof.Profile, earlier *profile.Profile) (*pprof.Profile, error) {
	base, err := pprof.ParseData(earlier.Data)
	if err != nil {
		return nil, err
	}
	factors := make([]float64, len(base.SampleType))
	for i, column := range base.SampleType {
		if column.Type != profile.InuseBytes && column.Type != profile.InuseObjects {
			factors[i] = -1
		}
	}
	if err := base.ScaleN(factors); err != nil {
		return nil, err
	}
	return pprof.Merge([]*pprof.Profile{p, base})
}

var profilers = []string{"runtime/pprof.write", "runtime/pprof.profileWriter", "runtime/pprof.(*Profile)", "runtime/pprof.(*profileBuilder)", "runtime/pprof.St", "net/http/pprof.", "net/http/cgi.pitstop"}

func servesProfiles(loc *pprof.Location) bool {
	return slices.ContainsFunc(loc.Line, func(line pprof.Line) bool {
		return slices.ContainsFunc(profilers, func(prefix string) bool { return strings.HasPrefix(line.Function.Name, prefix) })
	})
}

func isProfiler(g *goroutines.Group) bool {
	return g.Stack.Has(profilers...) || profile.Stack{g.Creator}.Has(profilers...)
}

// fullDump has the creators and waiting times that the goroutine profile lacks. It is nil if it cannot be had.
func (e *endpoint) fullDump(ctx context.Context) *goroutines.Dump {
	text, failed := e.get(ctx, page{name: "goroutine", query: "debug=2"})
	if failed != nil {
		return nil
	}
	var parser goroutines.Parser
	for lines := textfile.NewScanner(bytes.NewReader(text)); lines.Scan(); {
		parser.Add(lines.Text())
	}
	if dumps, _ := parser.Finish(); len(dumps) == 1 {
		return dumps[0].Without(isProfiler)
	}
	return nil
}

// mutexIsOff tells a mutex profile that is turned off from one that has seen no waiting.
func (e *endpoint) mutexIsOff(ctx context.Context) bool {
	text, _ := e.get(ctx, page{name: "mutex", query: "debug=1"})
	return bytes.Contains(text, []byte("sampling period=0\n"))
}
