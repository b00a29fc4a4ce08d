package service

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/pitstop/pitstop/internal/sys/textfile"
)

// newClient returns a client that uses no proxy, and follows a redirect only within one host and port.
func newClient(keepAlive bool) *http.Client {
	const maxRedirects = 5
	return &http.Client{
		Transport: &http.Transport{DisableKeepAlives: !keepAlive, ForceAttemptHTTP2: true},
		CheckRedirect: func(next *http.Request, via []*http.Request) error {
			if first := via[0].URL; next.URL.Scheme != first.Scheme || address(next.URL) != address(first) || len(via) > maxRedirects {
				return http.ErrUseLastResponse
			}
			return nil
		},
	}
}

func (p *Plan) newRequest(ctx context.Context, r request) (*http.Request, error) {
	req, err := http.NewRequestWithContext(ctx, r.method, r.url.String(), bytes.NewReader(r.body))
	if err != nil {
		return nil, errors.Unwrap(err) // without the URL
	}
	req.Header.Set("User-Agent", "pitstop")
	if r.bodyType != "" {
		req.Header.Set("Content-Type", r.bodyType)
	}
	for name, values := range p.header {
		req.Header[name] = values
	}
	if host := p.header.Get("Host"); host != "" {
		req.Host = host
	}
	return req, nil
}

// An endpoint is the folder of URLs that net/http/pprof serves.
type endpoint struct {
	*Plan
	base url.URL // its path ends in a slash
	name string  // what messages call the service
	// client closes each connection, so that none shows in the service's goroutines.
	client *http.Client
}

// fetch copies one page to w. taking is how long the page is meant to take. The error is a *failure.
func (e *endpoint) fetch(ctx context.Context, page string, taking time.Duration, w io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, taking+e.patience)
	defer cancel()
	u := e.base
	name, query, _ := strings.Cut(page, "?")
	u.Path, u.RawQuery = u.Path+name, strings.Trim(query+"&"+u.RawQuery, "&")
	req, err := e.newRequest(ctx, request{method: http.MethodGet, url: &u})
	if err != nil {
		return e.unanswered(ctx, err)
	}
	resp, err := e.client.Do(req)
	if err != nil {
		return e.unanswered(ctx, err)
	}
	defer resp.Body.Close()
	head := make([]byte, 4096)
	n, err := io.ReadAtLeast(resp.Body, head, 1)
	if head = head[:n]; resp.StatusCode != http.StatusOK || isWebPage(head) {
		rest, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10))
		if text := string(head) + string(rest); resp.StatusCode != http.StatusOK || !strings.Contains(text, indexTitle) {
			return e.refusal(resp, text)
		}
		head = append(head, rest...)
	}
	if err == nil {
		_, err = io.Copy(w, io.MultiReader(bytes.NewReader(head), io.LimitReader(resp.Body, textfile.MaxUnpacked)))
	}
	if err != nil && err != io.EOF {
		return e.unanswered(ctx, err)
	}
	return nil
}

// indexTitle is on the page that lists the profiles.
const indexTitle = "<title>/debug/pprof/</title>"

func isWebPage(head []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff \t\r\n"), []byte("<"))
}

func (e *endpoint) get(ctx context.Context, page string, taking time.Duration) ([]byte, error) {
	var body bytes.Buffer
	err := e.fetch(ctx, page, taking, &body)
	return body.Bytes(), err
}

var pages = []string{"profile", "heap", "allocs", "goroutine", "block", "mutex", "threadcreate", "trace"}

// folders lists where a URL may mean the profiles to be, the likeliest first.
func folders(u *url.URL) []string {
	const standard = "/debug/pprof/"
	given := strings.TrimSuffix(u.Path, "/") + "/"
	if before, _, found := strings.Cut(given, standard); found {
		return []string{before + standard}
	}
	if slices.Contains(pages, path.Base(given)) && !strings.HasSuffix(u.Path, "/") {
		given = strings.TrimSuffix(u.Path, path.Base(given))
	}
	if given == "/" {
		return []string{standard}
	}
	return []string{strings.TrimSuffix(given, "/") + standard, given, standard}
}

// connect finds the profiles. The error says why there are none.
func (p *Plan) connect(ctx context.Context, name string) (*endpoint, error) {
	var first error
	for _, folder := range folders(p.endpoint) {
		e := &endpoint{Plan: p, base: *p.endpoint, name: name, client: newClient(false)}
		e.base.Path, e.base.RawPath, e.base.RawQuery = folder, "", withoutPprofParameters(p.endpoint.RawQuery)
		err := e.probe(ctx)
		if err == nil {
			return e, nil
		}
		if !is(err, absent) {
			return nil, err
		}
		if first == nil {
			first = err
		}
	}
	return nil, first
}

// withoutPprofParameters keeps the rest of a query, which may be a token.
func withoutPprofParameters(query string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		key, _, _ := strings.Cut(pair, "=")
		return key == "seconds" || key == "debug" || key == "gc"
	}), "&")
}

// probe asks for the index, and failing that for single profiles, since a service may serve only some.
func (e *endpoint) probe(ctx context.Context) error {
	index, err := e.get(ctx, "", 0)
	switch {
	case err == nil && bytes.Contains(index, []byte(indexTitle)):
		return nil
	case err == nil:
		err = e.notProfile("something else")
	case !is(err, absent) && !is(err, denied):
		return err
	}
	for _, page := range []string{"goroutine", "heap", "profile?seconds=1"} {
		if _, failed := e.profile(ctx, page, time.Second); failed == nil || is(failed, busy) {
			return nil
		} else if is(failed, hung) {
			break
		}
	}
	return err
}
