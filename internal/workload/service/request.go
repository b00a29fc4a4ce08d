package service

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"mime"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pitstop/pitstop/internal/report"
	"github.com/pitstop/pitstop/internal/sys/problem"
)

const maxBody = 256 << 20

// A request is one -load, one entry of -requests, or a request for a profile.
type request struct {
	name     string // as reports show it
	method   string
	url      *url.URL
	header   http.Header // its own, which wins over -header
	body     []byte
	bodyType string
}

// A source is one -load, or the file of -requests. Its requests are the plan's from first to before end.
type source struct {
	name       string
	first, end int
}

// loadName is what reports call the whole load.
func (p *Plan) loadName() string {
	var names []string
	for _, s := range p.sources {
		names = append(names, s.name)
	}
	return report.Some(names)
}

func (r request) takesBody() bool { return r.method != http.MethodGet && r.method != http.MethodHead }

func (p *Plan) newRequest(ctx context.Context, r request) *http.Request {
	req := &http.Request{Method: r.method, URL: r.url, Header: http.Header{"User-Agent": {"pitstop"}}}
	if len(r.body) > 0 {
		req.Body, req.ContentLength = io.NopCloser(bytes.NewReader(r.body)), int64(len(r.body))
	}
	if r.bodyType != "" && len(r.body) > 0 {
		req.Header.Set("Content-Type", r.bodyType)
	}
	if user := r.url.User; user != nil {
		password, _ := user.Password()
		req.SetBasicAuth(user.Username(), password)
	}
	maps.Copy(req.Header, p.header)
	maps.Copy(req.Header, r.header)
	req.Host = req.Header.Get("Host")
	return req.WithContext(ctx)
}

// schemeless matches host:port, and what has a password or a query. Those must not be
// taken for package patterns, which errors repeat.
var schemeless = regexp.MustCompile(`^([^/]*@)?([\w.-]*|\[[0-9a-fA-F:]+\]):\d{1,5}([/?].*)?$|^[^/\\:]*:[^\\]*@|\?.*=`)

// IsURL reports whether an argument names a service: by a URL, or as host:port.
func IsURL(arg string) bool {
	return strings.Contains(arg, "://") || schemeless.MatchString(parsable(arg))
}

// parseURL never repeats the text in an error, since it cannot tell which part of a broken URL is a password.
func (p *Plan) parseURL(text, what string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "http://" + text
	}
	invalid := problem.New("%s is not a valid URL", what).Advise("Write it as http://host:port. In a password, write special characters as %%XX.")
	u, err := url.Parse(parsable(text))
	switch {
	case err != nil || u.Host == "":
		return nil, invalid
	case strings.Contains(text, "@") && p.mayBeLogin(u):
		return nil, invalid
	case u.Scheme != "http" && u.Scheme != "https":
		return nil, problem.New("%s begins with %s://, and pitstop speaks only HTTP", what, u.Scheme).Advise("Write it as http://host:port or https://host:port.")
	}
	if u.Hostname() == "" {
		u.Host = "localhost" + u.Host
	}
	password, _ := u.User.Password()
	p.secrets = fmt.Appendln(p.secrets, u.User.Username(), password)
	for _, values := range u.Query() {
		p.secrets = fmt.Appendln(p.secrets, values)
	}
	return u, nil
}

// mayBeLogin reports whether a URL's host may be a user and the start of a password:
// an unescaped / ? or # in that ends the host early, and leaves the @ behind it.
func (p *Plan) mayBeLogin(u *url.URL) bool {
	if u.User != nil {
		return false
	}
	if p.url != nil && u.Host == p.url.Host {
		return false // a path on the service, such as /users?mail=a@example.com
	}
	if strings.HasSuffix(u.Host, ":") {
		return true // ann:/password@host
	}
	isLikelyHost := u.Hostname() == "localhost" || strings.ContainsAny(u.Hostname(), ".:")
	return u.Port() != "" && !isLikelyHost // ann:12/password@host
}

var (
	token      = regexp.MustCompile("^[A-Za-z0-9!#$%&'*+.^_`|~-]+$")
	headerLine = regexp.MustCompile(`^([^:]*):([^\x00-\x08\x0a-\x1f\x7f]*)$`)
)

// addHeader reports whether the text is a header.
func (p *Plan) addHeader(to http.Header, text string) bool {
	m := headerLine.FindStringSubmatch(strings.TrimSpace(text))
	if m == nil || !token.MatchString(strings.TrimSpace(m[1])) {
		return false
	}
	value := strings.TrimSpace(m[2])
	to.Add(strings.TrimSpace(m[1]), value)
	// The service may repeat a Basic credential as it has decoded it.
	decoded, _ := base64.StdEncoding.DecodeString(value[strings.LastIndexByte(value, ' ')+1:])
	p.secrets = fmt.Appendln(p.secrets, value, string(decoded))
	return true
}

// parseRequest reads a method, which may be left out, and a path or URL. Errors call it what.
func (p *Plan) parseRequest(what, text string) (request, error) {
	words := strings.Fields(text)
	if len(words) == 1 {
		words = []string{http.MethodGet, words[0]}
	}
	invalid := problem.New("%s is not a method and a path or URL", what).Advise("Write it as 'GET /items?page=2', with %%20 for a space.")
	if len(words) != 2 || !token.MatchString(words[0]) {
		return request{}, invalid
	}
	method, target := strings.ToUpper(words[0]), words[1]
	// A path is joined as text, so that one such as //other.example cannot name another host.
	switch isPath := strings.HasPrefix(target, "/"); {
	case isPath && p.url != nil:
		target = (&url.URL{Scheme: p.url.Scheme, User: p.url.User, Host: p.url.Host}).String() + target
	case isPath && p.opts.tellsPort():
		target = "http://127.0.0.1:" + portMark + target
	case isPath:
		return request{}, problem.New("%s has only a path, so there is no port to send it to", what).
			Advise("Give the whole URL that the server will listen at, or write {port} in its arguments, as in -- -addr 127.0.0.1:{port}.")
	case !IsURL(target):
		return request{}, invalid
	}
	u, err := p.parseURL(target, "the URL of "+what)
	if err != nil {
		return request{}, err
	}
	return request{name: method + " " + display(u), method: method, url: u}, nil
}

func (p *Plan) addBody(file string) error {
	if !slices.ContainsFunc(p.requests, request.takesBody) {
		return problem.New("-body is not sent with GET or HEAD, and no request has another method").Advise("Write the load as 'POST /path'.")
	}
	f, err := os.Open(file)
	var body []byte
	if err == nil {
		defer f.Close()
		body, err = io.ReadAll(io.LimitReader(f, maxBody+1))
	}
	if pathErr, ok := err.(*os.PathError); ok {
		// Without the name, which may be the body itself, given as curl takes it.
		return problem.New("cannot read -body: %v", pathErr.Err).Advise("Give a file that holds the body of the request.")
	}
	if len(body) > maxBody {
		return problem.New("-body is larger than 256 MiB").Advise("Give a smaller file.")
	}
	for i := range p.requests {
		if r := &p.requests[i]; r.takesBody() && len(r.body) == 0 {
			r.body, r.bodyType = body, cmp.Or(mime.TypeByExtension(filepath.Ext(file)), "application/octet-stream")
		}
	}
	p.secrets = append(p.secrets, body...)
	return nil
}

// address returns a URL's host:port.
func address(u *url.URL) string {
	port := "80"
	if u.Scheme == "https" {
		port = "443"
	}
	return net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), port))
}

// origin is the same for URLs that may share a connection, and credentials.
func origin(u *url.URL) string { return u.Scheme + "://" + address(u) }
