package service

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/pitstop/pitstop/internal/sys/problem"
	"github.com/pitstop/pitstop/internal/sys/scratch"
	"github.com/pitstop/pitstop/internal/workload"
	"github.com/pitstop/pitstop/internal/workload/program"
)

// Options are the command line's choices, as typed.
type Options struct {
	// Duration is how long a watch lasts.
	Duration time.Duration
	// Budget bounds a server's start, and with a watch the two together. It is 0 where -budget was not given.
	Budget time.Duration
	// Loads are each "METHOD PATH-or-URL".
	Loads []string
	// RequestsFile holds more requests. The bodies that it names are looked for in Dir first.
	RequestsFile, Dir string
	// Clients and Rate are totals over all the loads. With 0, each load has 8 clients, and the rate has no limit.
	Clients  int
	Rate     float64
	BodyFile string
	// Headers are each "Name: value".
	Headers []string
	// CertFile, KeyFile and CAFile hold PEM. With no KeyFile, the key is in CertFile.
	CertFile, KeyFile, CAFile string
	// Program says how to run a server that is to be started. It is nil where the command line has no --.
	Program *program.Spec
}

// HasLoad reports whether there are requests to send.
func (o Options) HasLoad() bool { return len(o.Loads) > 0 || o.RequestsFile != "" }

const (
	clientsPerLoad = 8
	maxClients     = 10_000
	minRate        = 0.001
	maxRate        = 1e9
	maxDuration    = time.Hour
)

// A Plan is a service to watch, and the load to put on it.
type Plan struct {
	opts     Options
	url      *url.URL // of the service, or of its profiles
	requests []request
	sources  []source
	// port is what {port} stands for; 0 until a server is started.
	port   int
	header http.Header
	// secrets holds all that is sent but paths and methods. A service may repeat any of it.
	secrets []byte
	// transport uses no proxy.
	transport *http.Transport

	// These are set by Record or Open.
	settings workload.Settings
	scratch  *scratch.Dir
}

// NewPlan checks the options of a watch. serviceURL is empty for a server that is yet to be started.
func NewPlan(serviceURL string, o Options) (*Plan, error) {
	switch {
	case serviceURL != "" && o.Program != nil:
		return nil, problem.New("a URL names a service that is running, and -- asks for one to be started").
			Advise("Leave out one of the two.").Try("pitstop diagnose . -load 'GET http://127.0.0.1:8080/PATH' -- ARGS")
	case serviceURL == "" && !o.HasLoad():
		return nil, problem.New("a flag such as -duration or -header is for a service, and there is no URL and no -load").
			Advise("For benchmarks and programs, -budget bounds the time.").Try("pitstop diagnose http://localhost:6060 -duration 30s")
	case o.Duration < time.Second || o.Duration > maxDuration:
		return nil, problem.New("-duration is %v, and must be from 1s to 1h", o.Duration).Advise("Give a duration such as 30s.")
	}
	return newPlan(serviceURL, o)
}

func newPlan(serviceURL string, o Options) (*Plan, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	config, err := o.tlsConfig()
	if err != nil {
		return nil, err
	}
	p := &Plan{opts: o, header: http.Header{}, transport: &http.Transport{TLSClientConfig: config, ForceAttemptHTTP2: true}}
	if serviceURL != "" {
		if p.url, err = p.parseURL(serviceURL, "the service's URL"); err != nil {
			return nil, err
		}
	}
	if err := p.addLoad(); err != nil {
		return nil, err
	}
	p.opts.Clients = cmp.Or(o.Clients, clientsPerLoad*len(p.sources))
	return p, p.checkPorts()
}

// addLoad reads the headers, the requests and their body.
func (p *Plan) addLoad() error {
	for i, header := range p.opts.Headers {
		if !p.addHeader(p.header, header) {
			return problem.New("-header number %d is not a name, a colon and a value on one line", i+1).Advise("Write it as -header 'Authorization: Bearer TOKEN'.")
		}
	}
	for i, load := range p.opts.Loads {
		r, err := p.parseRequest(fmt.Sprint("-load number ", i+1), load)
		if err != nil {
			return err
		}
		p.requests, p.sources = append(p.requests, r), append(p.sources, source{r.name, i, i + 1})
	}
	if p.opts.RequestsFile != "" {
		if err := p.addRequestsFile(p.opts.RequestsFile); err != nil {
			return err
		}
	}
	if p.opts.BodyFile != "" {
		return p.addBody(p.opts.BodyFile)
	}
	return nil
}

func (o Options) check() error {
	shapesLoad := o.Clients != 0 || o.Rate != 0 || o.BodyFile != ""
	switch {
	case shapesLoad && !o.HasLoad():
		return problem.New("-clients, -rate and -body shape a load, and there is no -load").Advise("Add one, such as -load 'GET /'.")
	case o.Clients < 0 || o.Clients > maxClients:
		return problem.New("-clients is %d, and must be from 1 to %d", o.Clients, maxClients).Advise("Give the number of requests to keep in flight.")
	case o.Rate != 0 && !(o.Rate >= minRate): // NaN too
		return problem.New("-rate is %v, which sends nothing", o.Rate).Advise("Give the requests a second, such as 200.")
	case o.KeyFile != "" && o.CertFile == "":
		return problem.New("-key is the key of a client certificate, and there is no -cert").Advise("Give both.")
	}
	return nil
}

func (o Options) tlsConfig() (*tls.Config, error) {
	config := new(tls.Config)
	if o.CertFile != "" {
		cert, err := tls.LoadX509KeyPair(o.CertFile, cmp.Or(o.KeyFile, o.CertFile))
		if err != nil {
			return nil, problem.New("cannot use the client certificate: %v", err).Advise("Give -cert the certificate and -key its unencrypted key, both as PEM.")
		}
		config.Certificates = []tls.Certificate{cert}
	}
	if o.CAFile != "" {
		pem, err := os.ReadFile(o.CAFile)
		if err != nil {
			return nil, problem.New("cannot read -cacert: %v", err).Advise("Give a PEM file.")
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, problem.New("-cacert %s holds no certificate in PEM form", o.CAFile).Advise("Give the certificate of the authority that signed the service's.")
		}
	}
	return config, nil
}

// A schedule divides -duration among the phases of a watch.
type schedule struct {
	warmUp time.Duration
	// measure is in whole seconds, as net/http/pprof takes a CPU profile.
	measure time.Duration
	trace   time.Duration
	// drain is how long the requests in flight may take once the load has stopped.
	drain time.Duration
	// rest lets what the last requests started come to an end.
	rest time.Duration
	// limit is the time after which nothing more is asked of a slow service.
	limit time.Duration
}

// scheduleFor gives 10s a warm-up of 0.5s, 8s to measure, 1s to trace and 0.5s of rest.
func scheduleFor(d time.Duration) schedule {
	s := schedule{
		warmUp: min(d/20, time.Second),
		drain:  min(d/10, 2*time.Second),
		rest:   min(d/10, 500*time.Millisecond),
		limit:  d + max(d/4, 500*time.Millisecond),
	}
	left := d - s.warmUp - s.rest
	s.measure = max(time.Second, (left - min(d/10, time.Second)).Truncate(time.Second))
	s.trace = min(time.Second, max(left-s.measure, 100*time.Millisecond))
	return s
}
