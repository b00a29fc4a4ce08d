package service

import (
	"cmp"
	"mime"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/sys/problem"
)

// Options are the command line's choices, as typed.
type Options struct {
	Duration time.Duration
	// Loads are each "METHOD PATH-or-URL".
	Loads []string
	// Clients and Rate are totals over all the loads. With 0, each load has 8 clients, and the rate has no limit.
	Clients  int
	Rate     float64
	BodyFile string
	// Headers are each "Name: value".
	Headers []string
}

const (
	clientsPerLoad = 8
	maxClients     = 10_000
	maxDuration    = time.Hour
	maxBody        = 256 << 20
)

// A Plan is a service to watch, and the load to put on it.
type Plan struct {
	endpoint *url.URL
	duration time.Duration
	requests []request
	clients  int
	rate     float64
	header   http.Header
	secrets  secrets
	// patience is how long the service may take over an answer, beyond the time that was asked for.
	patience time.Duration
}

// A request is one -load.
type request struct {
	method   string
	url      *url.URL
	body     []byte
	bodyType string
}

func (r request) String() string { return r.method + " " + display(r.url) }

var hostAndPort = regexp.MustCompile(`^([^/]*@)?([\w.-]*|\[[0-9a-fA-F:]+\]):\d{1,5}([/?].*)?$`)

// IsURL reports whether an argument names a service: by a URL, or as host:port.
func IsURL(arg string) bool { return strings.Contains(arg, "://") || hostAndPort.MatchString(arg) }

// NewPlan checks the options. endpoint is empty for a server that is yet to be started; see ServedAt.
func NewPlan(endpoint string, o Options) (*Plan, error) {
	p := &Plan{duration: o.Duration, clients: cmp.Or(o.Clients, clientsPerLoad*len(o.Loads)), rate: o.Rate, header: http.Header{}, patience: 10 * time.Second}
	if err := o.check(); err != nil {
		return nil, err
	}
	if endpoint != "" {
		if err := p.ServedAt(endpoint); err != nil {
			return nil, err
		}
	}
	for i, header := range o.Headers {
		if err := p.addHeader(i+1, header); err != nil {
			return nil, err
		}
	}
	for i, load := range o.Loads {
		if err := p.addRequest(i+1, load); err != nil {
			return nil, err
		}
	}
	if o.BodyFile != "" {
		return p, p.addBody(o.BodyFile)
	}
	return p, nil
}

func (o Options) check() error {
	switch {
	case o.Duration < time.Second || o.Duration > maxDuration:
		return problem.New("-duration is %v, and must be from 1s to 1h", o.Duration).Advise("Give a duration such as 30s.")
	case len(o.Loads) == 0 && (o.Clients != 0 || o.Rate != 0 || o.BodyFile != ""):
		return problem.New("-clients, -rate and -body shape a load, and there is no -load").Advise("Add one, such as -load 'GET /'.")
	case o.Clients < 0 || o.Clients > maxClients:
		return problem.New("-clients is %d, and must be from 1 to %d", o.Clients, maxClients).Advise("Give the number of requests to keep in flight.")
	case o.Rate != 0 && !(o.Rate >= 0.001):
		return problem.New("-rate is %v, which sends nothing", o.Rate).Advise("Give the requests a second, such as 200.")
	}
	return nil
}

// ServedAt sets the URL of the service, or of its profiles.
func (p *Plan) ServedAt(endpoint string) (err error) {
	p.endpoint, err = p.parseURL(endpoint, "the service's URL")
	return err
}

// parseURL never repeats the text in an error, since it cannot tell which part of a broken URL is a password.
func (p *Plan) parseURL(text, what string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || strings.Contains(text, "@") && p.mayBeLogin(u) {
		return nil, problem.New("%s is not a valid URL", what).Advise("Write it as http://host:port. In a password, write special characters as %%XX.")
	}
	if u.Scheme != "http" && u.Scheme != "https" {
		return nil, problem.New("%s begins with %s://, and pitstop speaks only HTTP", what, u.Scheme).Advise("Write it as http://host:port or https://host:port.")
	}
	if u.Hostname() == "" {
		u.Host = "localhost" + u.Host
	}
	u.Fragment = ""
	p.secrets.addURL(u)
	return u, nil
}

// mayBeLogin reports whether a URL's host may be a user and the start of a password:
// an unescaped / ? or # in that ends the host early, and leaves the @ behind it.
func (p *Plan) mayBeLogin(u *url.URL) bool {
	if u.User != nil || p.endpoint != nil && u.Host == p.endpoint.Host {
		return false
	}
	isLikelyHost := u.Hostname() == "localhost" || strings.ContainsAny(u.Hostname(), ".:")
	return strings.HasSuffix(u.Host, ":") || u.Port() != "" && !isLikelyHost
}

var (
	token       = regexp.MustCompile("^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")
	headerValue = regexp.MustCompile(`^[^\x00-\x08\x0a-\x1f\x7f]*$`)
)

func (p *Plan) addHeader(n int, text string) error {
	name, value, found := strings.Cut(text, ":")
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	if !found || !token.MatchString(name) || !headerValue.MatchString(value) {
		return problem.New("-header number %d is not a name, a colon and a value on one line", n).Advise("Write it as -header 'Authorization: Bearer TOKEN'.")
	}
	p.header.Add(name, value)
	p.secrets.addHeader(name, value)
	return nil
}

func (p *Plan) addRequest(n int, text string) (err error) {
	words := strings.Fields(text)
	if len(words) == 1 {
		words = []string{http.MethodGet, words[0]}
	}
	if len(words) != 2 || !token.MatchString(words[0]) || !strings.HasPrefix(words[1], "/") && !IsURL(words[1]) {
		return problem.New("-load number %d is not a method and a path or URL", n).Advise("Write it as -load 'GET /items?page=2', with %%20 for a space.")
	}
	r, target := request{method: strings.ToUpper(words[0])}, words[1]
	if strings.HasPrefix(target, "/") {
		if p.endpoint == nil {
			return problem.New("-load number %d has only a path, so there is no port to send it to", n).
				Advise("Give the whole URL that the server will listen at, or name a running service.").
				Try("pitstop diagnose . -load 'GET http://127.0.0.1:8080/PATH' -- ARGS")
		}
		// Joined as text, so that a path such as //other.example cannot name another host.
		target = (&url.URL{Scheme: p.endpoint.Scheme, User: p.endpoint.User, Host: p.endpoint.Host}).String() + target
	}
	if r.url, err = p.parseURL(target, "the URL of a -load"); err == nil {
		p.requests = append(p.requests, r)
	}
	return err
}

func (p *Plan) addBody(file string) error {
	takesBody := func(r request) bool { return r.method != http.MethodGet && r.method != http.MethodHead }
	if !slices.ContainsFunc(p.requests, takesBody) {
		return problem.New("-body is not sent with GET or HEAD, and no -load has another method").Advise("Write the load as 'POST /path'.")
	}
	if info, err := os.Stat(file); err == nil && (info.Size() > maxBody || info.Mode()&os.ModeDevice != 0) {
		return problem.New("-body %s is not a file of at most 256 MiB", file).Advise("Give a smaller file.")
	}
	body, err := os.ReadFile(file)
	if err != nil {
		return problem.New("cannot read -body: %v", err).Advise("Give a file that holds the body of the request.")
	}
	for i := range p.requests {
		if r := &p.requests[i]; takesBody(*r) {
			r.body, r.bodyType = body, cmp.Or(mime.TypeByExtension(filepath.Ext(file)), "application/octet-stream")
		}
	}
	return nil
}

// Duration is about how long Watch takes.
func (p *Plan) Duration() time.Duration { return p.duration }

// Addresses lists each host:port that the load goes to.
func (p *Plan) Addresses() []string {
	var addresses []string
	for _, r := range p.requests {
		if a := address(r.url); !slices.Contains(addresses, a) {
			addresses = append(addresses, a)
		}
	}
	return addresses
}

func address(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
}
